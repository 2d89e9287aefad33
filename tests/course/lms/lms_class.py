"""An invented class as each LMS would export it, and a way to run commands in this process."""

import csv
import io
import zipfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from types import SimpleNamespace

from lrcourse.cli import main

NAME = "04_closed_form"
# Username, first name, last name, student number, and the LMS's own number.
PEOPLE = [
    ("achen", "Ana", "Chen", "00101", 501),
    ("achen2", "Ana", "Chen", "00102", 502),
    ("d_ore", "Désiré", "O'Ré", "00103", 503),
    ("mvos", "Mia Jo", "de Vos", "00104", 504),
]
IDS = [person[0] for person in PEOPLE]
TIMES = {"achen": "Tuesday, 3 March 2026, 1:10 PM", "d_ore": "Wednesday, 4 March 2026, 9:05 AM"}


STATUS = {
    "achen": "Submitted for grading - ",
    "d_ore": "Submitted for grading - 9 hours 6 mins late",
}
OVERDUE = "No submission - Assignment is overdue by: 1 day - "


def table(kind, people=PEOPLE, title=NAME, times=TIMES, statuses=STATUS):
    top, row = {
        "canvas": (
            f"Student|ID|SIS User ID|SIS Login ID|Section|Quiz (7)|{title} (8)\n"
            "    Points Possible|||||5.00|50.00",
            "{last}, {first}|{key}|{number}|{user}|A|4.50|",
        ),
        "moodle": (
            f"First name|Last name|ID number|Email address|Assignment: {title} (Real)|"
            "Course total (Real)|Last downloaded from this course",
            "{first}|{last}|{number}|{user}@uni.example|-|-|1772701200",
        ),
        "worksheet": (
            "Identifier|Full name|Email address|Status|Grade|Maximum Grade|"
            "Last modified (submission)|Last modified (grade)",
            "Participant {key}|{first} {last}|{user}@uni.example|{status}||50.00|{time}|-",
        ),
        "blackboard": (
            f"Last Name|First Name|Username|Last Access|{title} [Total Pts: 50 Score] ¦88",
            "{last}|{first}|{user}||",
        ),
        "brightspace": (
            f"OrgDefinedId|Username|Last Name|First Name|{title} Points Grade "
            "<Numeric MaxPoints:50 Weight:10>|End-of-Line Indicator",
            "#{number}|#{user}|{last}|{first}||#",
        ),
        "plain": ("Given name|Surname|NetID", "{first}|{last}|{user}"),
    }[kind]
    fields = "user", "first", "last", "number", "key"
    lines = top.splitlines() + [
        row.format(
            **dict(zip(fields, person, strict=True)),
            time=times.get(person[0], "-"),
            status=statuses.get(person[0], OVERDUE),
        )
        for person in people
    ]
    return [[cell.replace("¦", "|") for cell in line.split("|")] for line in lines]


# One student on time, and one late.
ENTRIES = {
    "canvas": ["chenana_501_9001_Copy of 04.ipynb", "orédésiré_LATE_503_9002_04_x.ipynb"],
    "moodle": [
        "Ana Chen_501_assignsubmission_file/Copy of 04.ipynb",
        "Désiré ORé_503_assignsubmission_file_/04_x.ipynb",
    ],
    "blackboard": [
        "HW_4_achen_attempt_2026-03-03-13-10-00_Copy of 04.ipynb",
        "HW_4_d_ore_attempt_2026-03-04-09-05-00_04_x.ipynb",
    ],
    "brightspace": [
        "501-77 - Ana Chen - Mar 3, 2026 110 PM/Copy of 04.ipynb",
        "503-77 - Désiré O'Ré - Mar 4, 2026 905 AM/04_x.ipynb",
    ],
}


def zipped(files, date=(2026, 3, 5, 0, 0, 0)):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, date), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


class Instructor:
    def __init__(self, root):
        self.root = root

    def run(self, *arguments, fails=False, prints_first=False):
        """With `fails=None`, it may fail or not."""
        out, err = io.StringIO(), io.StringIO()
        with chdir(self.root), redirect_stdout(out), redirect_stderr(err):
            code = main([str(argument) for argument in arguments])
        assert fails in (bool(code), None), err.getvalue()
        assert prints_first or not (fails and out.getvalue())
        return SimpleNamespace(out=out.getvalue(), err=err.getvalue())

    def roster(self, rows, *, encoding="utf-8", delimiter=",", fails=False):
        with (self.root / "list.csv").open("w", encoding=encoding, newline="") as file:
            if isinstance(rows, str):
                file.write(rows)
            else:
                csv.writer(file, delimiter=delimiter).writerows(rows)
        return self.run("roster", "list.csv", fails=fails)

    def enrol(self, system, **options):
        for kind in [system] + ["worksheet"] * (system == "moodle"):
            self.roster(table(kind, **options))

    def collect(self, files, *options, fails=False, **zipping):
        (self.root / "the download.zip").write_bytes(zipped(files, **zipping))
        return self.run("collect", NAME, "the download.zip", *options, fails=fails)

    def rows(self, *options):
        return list(csv.reader(io.StringIO(self.run("export", *options).out)))

    def shares(self, *options):
        """Return each student's share of their maximum, and their note."""
        return {
            student: (total and round(float(total) / float(most), 4), note.partition(": ")[2])
            for student, _, total, most, note in self.rows(*options)[1:]
        }

    def configure(self, text):
        (self.root / "course.toml").write_text(f'timezone = "Europe/Paris"\n{text}', "utf-8")
