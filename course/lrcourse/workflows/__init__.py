"""What each command does, as a function that calls the lower layers."""
