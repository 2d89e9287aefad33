"""Reading class lists."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbgrader.api import Gradebook

from lrcourse.model.folder import Course
from lrcourse.store.roster import Roster

from .lms_class import IDS, PEOPLE, Instructor, table

KINDS = ["canvas", "moodle", "worksheet", "blackboard", "brightspace", "plain"]


@pytest.fixture
def me(released, tmp_path):
    shutil.copy(released.root / "gradebook.db", tmp_path)
    (tmp_path / "course.toml").touch()
    return Instructor(tmp_path)


def students(me):
    return Roster.load(Course.find(me.root)).students


@pytest.mark.parametrize("kind", KINDS)
def test_each_system_gives_the_same_class(me, kind):
    me.roster(table(kind))
    assert {name: student.name for name, student in students(me).items()} == {
        user: f"{first} {last}" for user, first, last, *_ in PEOPLE
    }
    assert "Nobody has changed" in me.roster(table(kind)).out


def test_a_list_may_be_saved_in_any_usual_way(me):
    @settings(max_examples=30)
    @given(
        st.sampled_from(KINDS),
        st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        st.sampled_from(",;\t"),
        st.sampled_from([[], [["Regression, spring; all students"], []], [["Students"]]]),
        st.sampled_from([str, str.upper, str.lower]),
    )
    def check(kind, encoding, delimiter, title, case):
        header, *rows = table(kind)
        (me.root / "roster.json").unlink(missing_ok=True)
        clean = me.roster([header, *rows]).out
        (me.root / "roster.json").unlink()
        saved = [*title, map(case, header), *rows, [], [""] * len(header)]
        assert me.roster(saved, encoding=encoding, delimiter=delimiter).out == clean

    check()


@pytest.mark.parametrize(
    "text",
    [
        "ada\nbo\n",
        "Username\nada\nbo",
        "Ada@uni.example\nbo@uni.example",
        "student\nada\nbo",
        'Name, E-mail\n"Li, Ada", ada@uni.example\nBo Ek, bo@uni.example',
    ],
)
def test_a_plain_list_needs_only_usernames_or_addresses(me, text):
    me.roster(text)
    assert list(students(me)) == ["ada", "bo"]


@pytest.mark.parametrize("order", [("moodle", "worksheet"), ("worksheet", "moodle")])
def test_moodles_two_files_come_in_either_order_and_reach_nbgrader(me, order):
    for kind in order:
        me.roster(table(kind))
    with Gradebook(f"sqlite:///{me.root / 'gradebook.db'}") as book:
        assert sorted(student.id for student in book.students) == IDS
        mia = book.find_student("mvos")
        assert (mia.first_name, mia.last_name, mia.email) == (
            "Mia Jo",
            "de Vos",
            "mvos@uni.example",
        )


def test_addresses_that_start_alike_never_share_an_id(me):
    me.roster("email\nsam@a.example\nsam@b.example\nkim@a.example")
    me.roster("email\nkim@b.example\nkim@a.example\nsam@b.example")
    assert {name: student.email for name, student in students(me).items()} == {
        "sam@a.example": "sam@a.example",
        "sam@b.example": "sam@b.example",
        "kim": "kim@a.example",
        "kim@b.example": "kim@b.example",
    }


def test_a_later_list_adds_and_updates_and_loses_nobody(me):
    me.roster(table("canvas"))
    married = ("mlind", "Mia Jo", "Lind", "00104", 504)
    out = me.roster(table("canvas", [*PEOPLE[1:3], married, ("new", "N", "Ew", "9", 509)])).out
    assert [line.split()[:2] for line in out.splitlines()[:-1]] == [
        ["gone", "achen"],
        ["new", "new"],
        ["updated", "mvos"],
    ]
    assert list(students(me)) == [*IDS, "new"]
    assert "back     achen" in me.roster(table("canvas")).out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no students"),
        ("PK\x03\x04", "workbook"),
        ("Name\nAda Li", "names only"),
        ("Imie;Adres\nAda;a@b.c", "no row is a header"),
        ("Kennung\ns001\ns002", "'Kennung', may be a heading"),
        ("Kennung\nada\nbo", "'Kennung', may be a heading"),
        ("Vorname;Nachname;E-Mail-Adresse\nAda;Li;a@b.c", "not in English"),
        ("ID,Vollständiger Name,Status\nTeilnehmer/in501,Ada Li,Abgegeben", "not in English"),
        ("Estudiante,ID,Sección,Tarea (8)\nLi,501,A,", "not in English"),
        ("Nombre,Apellido(s),Dirección de correo\nAda,Li,a@b.c", "not in English"),
        ("username\nada\n../../x", "line 3 has the id '../../x'"),
        ("username\n=1+1", "line 2 has the id"),
        ("username,name\n,Ada Li", "line 2 has no username"),
        ("username,name\nada,Li, Ada", "line 2 has more cells"),
        ('username,name\nada,"Ada\nbo,Bo', "line 2 has a stray or unclosed quote"),
        ("username,name\nada,Ada Li\nADA,Ada Ek", "line 2 and line 3 differ"),
        (table("worksheet", times={"achen": "3/4/26 10:15"}), "line 2 has the time"),
    ],
)
def test_a_bad_list_names_its_fault_and_changes_nothing(me, text, cause):
    assert cause in me.roster(text, fails=True).err
    assert students(me) == {}


def test_a_student_called_sid_is_no_header(me):
    me.roster("ada\nsid\nbo")
    assert list(students(me)) == ["ada", "sid", "bo"]


def test_a_name_cannot_steer_the_terminal(me):
    assert "\x1b" not in me.roster("username,name\nada,Ada \x1b[2JLi\nbo,Bo Ek").out


def test_a_heading_over_student_numbers_is_not_enrolled(me):
    me.roster("Matric\nA0012\nA0013")
    assert list(students(me)) == ["A0012", "A0013"]


@pytest.mark.parametrize(
    ("name", "encoding"), [("Łukasz Bąk", "cp1250"), ("Michał Nowak", "cp1250"), ("Иван", "cp1251")]
)
def test_letters_of_another_code_page_are_refused(me, name, encoding):
    text = f"username,name\nada,Ada Li\nlb,{name}\n"
    assert "CSV UTF-8" in me.roster(text, encoding=encoding, fails=True).err
    assert "CSV UTF-8" in me.roster(f"username\nada\n{name}", encoding=encoding, fails=True).err
    assert students(me) == {}


def test_a_name_that_two_code_pages_spell_differently_is_pointed_out(me):
    text = "username,name\nada,Ada Li\njd,Jan Dvořák\n"
    assert "Windows-1250" in me.roster(text, encoding="cp1250").err
    assert "Windows" not in me.roster(text).err
    assert students(me)["jd"].last == "Dvořák"


def test_a_section_is_kept_until_a_list_gives_another(me):
    me.roster(table("canvas"))
    me.roster(table("blackboard"))
    assert {student.section for student in students(me).values()} == {"A"}
    assert "updated  mvos" in me.roster("Username,Section\nmvos,Friday").out
    assert students(me)["mvos"].section == "Friday"
