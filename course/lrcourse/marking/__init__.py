"""Run the hidden checks against a submission, and turn the results into marks."""
