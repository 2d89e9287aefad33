"""Say what is wrong with an answer. Nothing here changes a mark."""
