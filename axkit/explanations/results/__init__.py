"""What users get: each class is a record that can print, save or draw itself."""
