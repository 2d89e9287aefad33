"""Make a course folder, its student versions and a simulated class."""
