"""Turn a cell with IPython's syntax into plain Python.

IPython's transformer can be slow on a long cell, so a student's goes through it in a confined
process. Grading wants only the code inside the magics: not `%timeit`'s loops, nor `!pip`'s changes.
"""

import ast
import re

_CALL = re.compile(r"^(.*?)get_ipython\(\)\.(\w+)\((['\"].*['\"])\)$", re.MULTILINE)
_RUNS_ITS_CODE_ONCE = {"time", "capture", "prun"}
_IMPORTS = {
    "pylab": "import numpy, matplotlib; from matplotlib import pylab, pyplot; "
    "from pylab import *; from numpy import *",
    # The file is not there, just as if it had been imported.
    "run": "from the_file_given_to_run import *",
}


def without_magics(source: str) -> str:
    """Return the cell as Python, with each line where it was."""
    from IPython.core.inputtransformer2 import TransformerManager  # Slow, and seldom needed.

    empty_lines = source[: len(source) - len(source.lstrip())].count("\n")
    python = TransformerManager().transform_cell(source)
    return "\n" * empty_lines + _CALL.sub(_unwrap, python)


def _unwrap(call: re.Match[str]) -> str:
    before, method = call[1], call[2]
    name, *rest = ast.literal_eval(f"[{call[3]}]")
    if method == "run_cell_magic":
        return "\n" + without_magics(rest[1]) if name in _RUNS_ITS_CODE_ONCE else ""
    if method == "run_line_magic" and name in _RUNS_ITS_CODE_ONCE:
        code = re.sub(r"^\s*(-[lsTD] +\S+ +|--?[a-z-]+ +)*", "", rest[0])
        return before + (without_magics(code).strip() or "None")
    if method == "run_line_magic" and name in _IMPORTS and not before.strip():
        return before + _IMPORTS[name]
    return f"{before}None"
