"""The two ways in which work can fail without it being a bug."""


class CourseError(Exception):
    """Stops a command. The message gives the instructor the cause and the next step."""


class SetAside(Exception):
    """Leaves one submission or exercise without a score, for the instructor to look at."""
