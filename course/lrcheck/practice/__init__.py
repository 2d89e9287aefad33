"""What runs in a student's own notebook."""
