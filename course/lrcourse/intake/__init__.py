"""Find and read what a student handed in, as data."""
