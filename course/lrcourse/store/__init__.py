"""What a course remembers."""
