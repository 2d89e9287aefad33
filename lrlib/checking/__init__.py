"""How an answer is called, compared and diagnosed: the same in practice and in grading."""
