"""From marks to a final score: late, missing, excused and group work."""
