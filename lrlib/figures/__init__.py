"""The figures and explorations of the lectures, one module for each notebook."""
