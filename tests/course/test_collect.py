"""Collecting downloads."""

import json
import shlex
import shutil
import unicodedata
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import given, settings
from hypothesis import strategies as st
from nbgrader.utils import parse_utc

from lrcourse.lms import download, unpack

from .lms_class import ENTRIES, NAME, Instructor, table, zipped


def notebook(text="", cell="slope"):
    tags = [{"nbgrader": {"grade_id": name}} for name in ("setup", cell)]
    return json.dumps({"cells": [{"metadata": tag, "source": text} for tag in tags]})


@pytest.fixture
def me(released, tmp_path):
    me = Instructor(tmp_path / "course")
    for name, cell in ((NAME, "slope"), ("05_descent", "step")):
        (folder := me.root / "source_notebooks" / name).mkdir(parents=True)
        (folder / f"{name}.ipynb").write_text(notebook(cell=cell))
    shutil.copy(released.root / "gradebook.db", me.root)
    me.configure("")
    return me


def held(me, pattern=f"submitted/*/{NAME}/{NAME}.ipynb"):
    found = {}
    for path in me.root.glob(pattern):
        student = path.relative_to(me.root).parts[1]
        found[student] = json.loads(path.read_text())["cells"][0]["source"]
    return found


def snapshot(me):
    files = [path for path in me.root.rglob("*") if path.is_file()]
    return {path: path.stat().st_mtime_ns for path in files if path.suffix not in {".zip", ""}}


def paste(me, out, option):
    line = next(line for line in out.splitlines() if option in line)
    return me.run(*shlex.split(line)[1:])


@pytest.mark.parametrize("system", ENTRIES)
def test_a_download_is_collected_and_a_second_time_changes_nothing(me, system):
    me.enrol(system)
    files = dict(zip(ENTRIES[system], map(notebook, "ad"), strict=True))
    out = me.collect(files).out
    if system == "brightspace":
        assert held(me) == {"d_ore": "d"}
        paste(me, out, "--match 501=achen")
    assert held(me) == {"achen": "a", "d_ore": "d"}
    folder = me.root / "submitted/d_ore" / NAME
    assert len((folder / "submission_secret.txt").read_text()) == 128
    if system == "canvas":
        assert not (folder / "timestamp.txt").exists()
    else:
        assert str(parse_utc((folder / "timestamp.txt").read_text())) == "2026-03-04 08:05:00"
    before = snapshot(me)
    assert "2 unchanged" in me.collect(files).out
    assert snapshot(me) == before


def test_a_download_that_a_mac_unzipped_or_zipped_again_is_the_same(me):
    me.enrol("moodle")
    name = unicodedata.normalize("NFD", f"Downloads/work/{ENTRIES['moodle'][1]}")
    files = {name: notebook("d"), f"__MACOSX/{name}": "junk", "Downloads/.DS_Store": ""}
    me.collect(files)
    shutil.unpack_archive(me.root / "the download.zip", me.root.parent / "unzipped")
    assert "1 unchanged." in me.run("collect", NAME, "../unzipped").out
    assert held(me) == {"d_ore": "d"}


@pytest.mark.parametrize(
    "attempt",
    [
        "oré_503_900{}_x.ipynb",
        "HW_d_ore_attempt_2026-03-0{}-09-05-00_x.ipynb",
        "503-77 - Désiré O'Ré - Mar {}, 2026 905 AM/x.ipynb",
    ],
)
@pytest.mark.parametrize("order", ["123", "321", "231"])
def test_the_latest_attempt_counts_in_any_order_and_all_are_kept(me, attempt, order):
    me.enrol("canvas")
    for day in order * 2:
        me.collect({attempt.format(day): notebook(day)})
    assert held(me) == {"d_ore": "3"}
    kept = me.root.glob(f"attempts/d_ore/{NAME}/*/{NAME}.ipynb")
    assert sorted(path.read_text() for path in kept) == [notebook("1"), notebook("2")]


def test_without_times_an_older_download_does_not_replace_a_newer(me):
    for day in (2, 3, 2):
        me.collect({"ada.ipynb": notebook(str(day))}, date=(2026, 3, day, 0, 0, 0))
    out = me.collect({"ada.ipynb": notebook("1")}, date=(2026, 3, 1, 0, 0, 0)).out
    assert held(me) == {"ada": "3"}
    paste(me, out, "--take")
    assert held(me) == {"ada": "1"}


def test_moodle_goes_by_name_until_it_has_the_worksheet(me):
    me.roster(table("moodle"))
    files = dict(zip(ENTRIES["moodle"], map(notebook, "ad"), strict=True))
    assert "grading worksheet" in me.collect(files).err
    assert held(me) == {"d_ore": "d"}
    me.roster(table("worksheet"))
    assert "Not collected" not in me.collect(files).out
    assert len(list(me.root.glob("submitted/*/*/timestamp.txt"))) == 2

    files[ENTRIES["moodle"][1]] = notebook("again")
    assert "fresh grading worksheet" in me.collect(files).out
    me.roster(table("worksheet", times={"d_ore": "Friday, 6 March 2026, 14:00"}))
    me.collect(files)
    assert held(me) == {"achen": "a", "d_ore": "again"}


def test_a_wrong_match_can_be_corrected(me):
    me.enrol("brightspace")
    files = {ENTRIES["brightspace"][0]: notebook("a")}
    assert "not on the roster" in me.collect(files, "--match", "501=chen", fails=True).err
    assert "has the key '5'" in me.collect(files, "--match", "5=achen", fails=True).err
    me.collect(files, "--match", "501=achen2")
    me.collect(files, "--match", "501=achen")
    assert held(me) == {"achen": "a"}


def test_a_stranger_does_not_pass_for_a_student_and_can_be_left_out(me):
    me.roster("username\nore\nmvos")
    files = {f"HW_{x}_attempt_2026-03-03-13-10-00_x.ipynb": notebook(x) for x in ("d_ore", "mvos")}
    out = me.collect(files).out
    assert held(me) == {"mvos": "mvos"}
    assert "Not collected" in me.collect({"ore.ipynb": notebook()}).out
    me.collect(files, "--skip", "d_ore")
    assert "--skip d_ore" in out
    assert "Not collected" not in me.collect(files).out


def test_another_assignments_notebook_is_listed(me):
    other = notebook(cell="step")
    out = me.collect({"ada.ipynb": other, "bo/a.ipynb": notebook("b"), "bo/b.ipynb": other}).out
    assert "It is the notebook of 05_descent" in out
    assert held(me) == {"bo": "b"}
    assert "Not collected" not in me.collect({"ada.ipynb": notebook("a")}).out
    assert (
        "work for 05_descent" in me.collect({"cy.ipynb": other, "di.ipynb": other}, fails=True).err
    )


@pytest.mark.parametrize(
    ("name", "student"),
    [
        ("d_ore.ipynb", "d_ore"),
        ("class/HW4_MVOS (1).ipynb.json", "mvos"),
        (f"{NAME}-achen2-final.ipynb", "achen2"),
        ("de Vos, Mia Jo/work/x.ipynb", "mvos"),
        (f"achen/{NAME}/{NAME}.ipynb", "achen"),
        ("Ana Chen (achen2).ipynb", "achen2"),
        ("00103.ipynb", "d_ore"),
        ("Ana Chen.ipynb", None),
        ("achen_and_mvos.ipynb", None),
        ("x_mvos.ipynb", None),
        ("achen_2.ipynb", None),
        ("si_d_ore.ipynb", None),
        (f"{NAME}.ipynb", None),
    ],
)
def test_a_plain_name_is_matched_only_when_it_is_clear(me, name, student):
    me.enrol("canvas")
    me.collect({name: notebook()})
    assert list(held(me)) == [student] * bool(student)


def test_names_that_carry_a_username_need_no_roster(me):
    me.collect(dict.fromkeys(ENTRIES["blackboard"], notebook()))
    me.collect(dict.fromkeys([f"bo_{NAME}.ipynb", "cy/x.ipynb", "Untitled1.ipynb"], notebook()))
    me.collect({f"di/{NAME}.ipynb": notebook()})
    assert sorted(held(me)) == ["achen", "bo", "cy", "d_ore", "di"]
    assert "lrcourse roster" in me.collect({ENTRIES["canvas"][0]: notebook()}, fails=True).err


def test_a_students_own_zip_gives_up_its_notebook_and_cannot_set_the_time(me):
    inner = {"a/x.ipynb": notebook("a"), "a/lrlib/fit.py": "", "a/.ipynb_checkpoints/x.ipynb": "{}"}
    me.collect({"ada/work.zip": zipped(inner), "ada/timestamp.txt": "2020-01-01", "bo.zip": "torn"})
    assert held(me) == {"ada": "a"}
    assert not list(me.root.glob("submitted/**/timestamp.txt")) + list(me.root.rglob("fit.py"))


def test_work_from_the_exchange_is_not_replaced_by_older_work(me):
    (folder := me.root / "submitted/achen" / NAME).mkdir(parents=True)
    (folder / f"{NAME}.ipynb").write_text(notebook("exchange"))
    (folder / "timestamp.txt").write_text("2026-03-03 12:11:00.000000 UTC")
    me.collect(dict.fromkeys(ENTRIES["blackboard"], notebook()))
    assert held(me)["achen"] == "exchange"


def test_no_entry_name_writes_outside_its_students_folder(me):
    parts = st.sampled_from(["..", "", "ada", "C:", "a\\..\\..", "\x1b[2J", "é" * 200, "x.ipynb"])

    @settings(max_examples=40)
    @given(st.lists(st.lists(parts, max_size=4).map("/".join), max_size=3))
    def check(names):
        files = {f"{name}.ipynb": notebook(name) for name in names}
        done = me.collect(files | {"bo.ipynb": notebook()})
        assert "\x1b" not in done.out + done.err

    check()
    for path in me.root.parent.rglob("*.ipynb"):
        place = path.relative_to(me.root).parts
        assert place[0] == "source_notebooks" or place[2] == NAME


def test_limits_hold_back_one_student_or_stop_the_whole(me, monkeypatch):
    monkeypatch.setattr(download, "MAX_BYTES", 5000)
    many = {f"cy/{number}.ipynb": "" for number in range(101)}
    out = me.collect(
        {"ada.ipynb": notebook(), "bo.zip": zipped({"x.ipynb": " " * 6000})} | many
    ).out
    assert (list(held(me)), out.count("over the limit")) == (["ada"], 2)
    monkeypatch.setattr(unpack, "MAX_DOWNLOAD_BYTES", 10)
    assert "fill the disk" in me.collect({"di.ipynb": notebook()}, fails=True).err
    monkeypatch.setattr(download, "MAX_ENTRIES", 100)
    assert "limit of 100 files" in me.collect(many, fails=True).err


def test_what_is_no_download_gets_a_message(me):
    (me.root / "cut.zip").write_bytes(zipped({"ada.ipynb": notebook()})[:50])
    assert "cut short" in me.run("collect", NAME, "cut.zip", fails=True).err
    assert "No such file" in me.run("collect", NAME, "absent.zip", fails=True).err
    assert "overlaps" in me.run("collect", NAME, ".", fails=True).err
    assert "nothing to collect" in me.collect({"notes.txt": ""}, fails=True).err
    with FileLock(me.root / ".lock"):
        assert "Another lrcourse" in me.collect({"ada.ipynb": notebook()}, fails=True).err


@pytest.mark.parametrize("fatal", range(6))
def test_a_run_stopped_at_any_move_loses_nothing(me, monkeypatch, fatal):
    first, second = ({f"{x}.ipynb": notebook(text) for x in ("ada", "bo")} for text in "12")
    me.collect(first)
    moves, rename = iter(range(99)), Path.rename

    def dying(source, target):
        if next(moves) == fatal:
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", dying)
    me.collect(second, fails=True)
    me.collect(second)
    assert held(me) == {"ada": "2", "bo": "2"}
    assert held(me, f"attempts/*/{NAME}/*/*.ipynb") == {"ada": "1", "bo": "1"}
