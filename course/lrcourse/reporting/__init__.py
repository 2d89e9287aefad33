"""Tell students and instructors the results."""
