"""The reference library of the linear regression course."""

import sys

# Before any other import, as older versions cannot even read those files.
if sys.version_info < (3, 11):  # noqa: UP036
    raise ImportError(
        f"This course needs Python 3.11 or later, and this is Python {sys.version.split()[0]}. "
        "Install a newer one from python.org, delete the folder regression-env in your home "
        "folder, and follow README.md again."
    )

from lrcheck.practice.check import check, practice_data, trying
from lrlib.data import noisy_line, noisy_plane
from lrlib.descent import Descent, descend
from lrlib.regression import Fit, fit
from lrlib.summary import Moments, moments
from lrlib.violations import flawed_line

__all__ = [
    "Descent",
    "Fit",
    "Moments",
    "check",
    "descend",
    "fit",
    "flawed_line",
    "moments",
    "noisy_line",
    "noisy_plane",
    "practice_data",
    "trying",
]
