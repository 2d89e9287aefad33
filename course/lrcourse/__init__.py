"""Run a course of Jupyter notebooks: release, grade, give feedback."""

__version__ = "0.2.0"
