"""Run student code in a confined process, which only plain data ever leaves."""
