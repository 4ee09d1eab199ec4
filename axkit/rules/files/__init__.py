"""The .dnf rule file."""
