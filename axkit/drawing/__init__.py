"""What every picture and page is made with. It knows nothing of what they show."""
