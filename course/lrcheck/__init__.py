"""Compare an answer with what is expected, and explain the difference. Students get this too."""
