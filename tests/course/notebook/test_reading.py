"""Whatever is handed in is either read rightly or set aside with its cause."""

import json
import socket
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from lrcheck.call import CallResult
from lrcheck.case import close
from lrcheck.values import decode, encode, show
from lrcourse.model.errors import SetAside
from lrcourse.notebook import cells as reader
from lrcourse.notebook.program import Program, read_block
from lrcourse.notebook.submission import read_submission
from lrcourse.sandbox import wire


@pytest.fixture
def chosen(classroom):
    released = reader.read_cells(classroom.assignment.released)

    def chosen():
        work = read_submission(classroom.assignment.submitted("ada"), released)
        if work.problem:
            raise SetAside(work.problem)
        [name] = work.notebooks
        return name

    return chosen


@pytest.mark.parametrize(
    "name", ["04_closed_form (1).ipynb", "Copy of é.IPYNB", "x.ipynb.json", "work/04.ipynb.txt"]
)
def test_the_worked_notebook_is_found_among_other_files(classroom, chosen, name):
    classroom.hand_in("ada", classroom.notebook(), name)
    classroom.hand_in("ada", classroom.assignment.released.read_bytes())
    classroom.hand_in("ada", classroom.notebook(variance=None), ".ipynb_checkpoints/old.ipynb")
    classroom.hand_in("ada", b"\0\5", "__MACOSX/._x.ipynb")
    classroom.hand_in("ada", {"cells": [classroom.code_cell("1 + 1")]}, "Untitled.ipynb")
    assert chosen() == name


def test_an_untouched_notebook_beside_other_work_is_not_a_zero(classroom, chosen):
    classroom.hand_in("ada", classroom.assignment.released.read_bytes())
    classroom.hand_in("ada", b"...", "answers.py")
    with pytest.raises(SetAside, match=r"answers\.py"):
        chosen()


def test_a_link_to_the_solutions_is_not_a_notebook(classroom, chosen):
    path = classroom.hand_in("ada", b"")
    path.unlink()
    path.symlink_to(classroom.assignment.source)
    with pytest.raises(SetAside, match="no notebook"):
        chosen()


def _cells(*sources):
    return json.dumps({"cells": [{"cell_type": "code", "source": s} for s in sources]}).encode()


UNREADABLE = {
    "is empty": b"",
    "not valid JSON": b'{"cells": [',
    "not Unicode": b"%PDF\xff\xfe\xfd",
    "not a notebook": b"[1, 2]",
    "in cell 1": b'{"cells": [7]}',
    "nested": b"[" * 100_000,
    "JSON items": b"[" + b"[]," * reader.MAX_JSON_ITEMS + b"[]]",
    "5,000 cells": _cells(*["1"] * 5001),
    "characters of code": _cells("1" * 500_001),
    "none of the exercises": _cells("def predict_line(x): ..."),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_an_unreadable_file_is_set_aside_with_its_cause(classroom, chosen, cause):
    classroom.hand_in("ada", UNREADABLE[cause])
    with pytest.raises(SetAside, match=cause):
        chosen()


def test_twenty_megabytes_of_figures_are_read_but_a_gigabyte_is_not(classroom, chosen):
    notebook = classroom.notebook()
    notebook["cells"][-1]["outputs"] = [{"data": {"image/png": "A" * 20_000_000}}]
    path = classroom.hand_in("ada", notebook)
    assert chosen() == path.name
    with path.open("ab") as file:
        file.truncate(10**9)
    with pytest.raises(SetAside, match="100 MB"):
        chosen()


@pytest.mark.parametrize("cause", ["nested", "JSON items"])
def test_refusing_a_file_takes_little_memory(cause):
    tracemalloc.start()
    with pytest.raises(ValueError, match=cause):
        reader.parse_cells(UNREADABLE[cause])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000_000


def test_only_what_an_answer_may_rest_on_is_given_the_full_time():
    needed = ["import math", "base = slow()", "TABLE = base + 1", "def answer(x): y = TABLE * x"]
    sources = [*needed, "x = slow(1)", "while True: y += 1", "print(TABLE)"]
    program = Program(["answer"], [read_block(reader.Cell("code", x), [], str) for x in sources])
    assert [x.python for x in program.blocks if x.statements[0] in program.needed] == needed


KEYS = "cells cell_type source metadata nbgrader grade_id solution points array shape tuple opaque"
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just("code"),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=15,
)


@given(st.text(st.sampled_from("def x(:)=1 \n\t%!?\\'\"\0é\ud800")), JSON, JSON)
def test_a_cell_is_read_whatever_its_text_and_metadata(source, metadata, other):
    cell = {"cell_type": "code", "source": source, "metadata": {"nbgrader": metadata}}
    [read] = reader.parse_cells(json.dumps({"cells": [cell], "metadata": other}).encode())
    assert read.source == source.replace("\ud800", "?")
    block = read_block(read, ["x"], str)
    assert block.syntax_error or block.python == read.source


@given(st.binary() | JSON.map(lambda value: json.dumps({"cells": [value]}).encode()))
def test_the_reader_returns_cells_or_a_value_error(data):
    with suppress(ValueError):
        assert all(isinstance(cell.source, str) for cell in reader.parse_cells(data))


@given(st.binary() | JSON.map(lambda value: json.dumps([value, [], "", False, "", []]).encode()))
def test_the_pipe_yields_plain_data_or_a_value_error(payload):
    ours, theirs = socket.socketpair()
    with ours, theirs, suppress(ValueError):
        theirs.sendall(len(payload).to_bytes(4) + payload)
        value = CallResult.from_data(wire.receive(ours)).value
        assert show(decode(encode(value))) == show(value)


@given(arrays(np.float64, array_shapes(min_dims=0), elements=st.floats(-1e9, 1e9)))
def test_numbers_cross_the_pipe_unchanged_and_keep_their_shape(array):
    for form in (array, array.tolist()):
        arrived = decode(json.loads(json.dumps(encode(form))))
        assert np.array_equal(arrived, array)
        assert close(arrived, array)
        assert not close([arrived], array)
        assert not close(arrived, array + 1e-6 * (1 + abs(array)))
