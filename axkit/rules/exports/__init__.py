"""Rules in other formats, one file for each. `formats` chooses among them."""
