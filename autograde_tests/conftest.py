from lrcourse.marking.fixture import student

__all__ = ["student"]
