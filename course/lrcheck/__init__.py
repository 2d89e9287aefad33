"""Compare an answer with what is expected, and explain the difference. Students get this too."""

LIBRARY = "lrlib"  # The subject's own package. Students get its source, and import from it.
STUDENT_PACKAGES = LIBRARY, __name__  # They go out with each release.
