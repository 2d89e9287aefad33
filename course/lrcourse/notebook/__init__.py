"""A notebook, read as data. Nothing here runs its code."""
