"""Find the table in a class list, however it was saved."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from lrcourse.model.names import simplify

MAX_BYTES = 20_000_000

# The usual spellings of each heading, simplified, the most trusted first.
_HEADINGS = {
    "username": "username sisloginid login loginid loginname netid user userid uid usernames",
    "number": "sisuserid orgdefinedid studentid idnumber studentnumber studentno matric matricno "
    "matricnumber matriculationnumber sid id ids",
    "email": "emailaddress email mail studentemail emails",
    "first": "firstname givenname forename first givennames",
    "last": "lastname surname familyname last",
    "name": "fullname name studentname student students names",
}
# Headings of German, Spanish, French, Portuguese, Italian and Dutch exports, simplified.
_TRANSLATED = re.compile(
    "vorname|nachname|vollstandigername|benutzername|emailadresse|abschnitt|bewertung|"
    "nombre.*|apellidos?|.*correo.*|estudiante|seccion|calificacion|"
    "nom|prenom|nomcomplet|.*courriel|etudiant|nome.*|sobrenome|cognome|voornaam|achternaam"
)
# What the letters of other code pages turn into when they are read as Windows-1252.
_NOT_LETTERS = re.compile(r"[£¥¯³¹¼¾ªº][a-z]|[^\W\d_][£¥¯³¹¼¾¿]|[À-ÿ]{4}")
_NO_HEADER = (
    "no row is a header. Name a column Username, Student ID or Email, or download the LMS's file "
    "with its language set to English"
)
SAVE_AS_UTF8 = "Open it in a spreadsheet, and save it as CSV UTF-8"


class Table(NamedTuple):
    header: list[str]
    rows: dict[int, list[str]]  # By line number. Each is as long as the header.
    unsure_name: str = ""  # One whose letters would be others if the file is in Windows-1250.

    def has(self, *headings: str) -> bool:
        """Say whether it has all of these simplified headings."""
        return set(headings) <= set(map(simplify, self.header))

    def has_like(self, pattern: str) -> bool:
        return any(re.search(pattern, cell, re.IGNORECASE) for cell in self.header)


def roles(header: list[str]) -> dict[str, int]:
    """Return the columns that say who a student is, by what they hold."""
    found = {}
    headings = [simplify(cell) for cell in header]
    for role, spellings in _HEADINGS.items():
        if heading := next((each for each in spellings.split() if each in headings), None):
            found[role] = headings.index(heading)
    return found


def read_table(path: Path) -> Table:
    """Return the table in `path`, or raise ValueError with the cause."""
    text, encoding = _text(path)
    # csv.Sniffer is misled by a title and fails on one column. The headings are a surer guide.
    separator = max(",;\t|", key=lambda separator: _header(text, separator)[0])
    known, start, header = _header(text, separator)
    if not known:
        _check_bare_list(text)
        header = ["email" if "@" in text else "username"]
    rows = {}
    padded = any(cell.startswith(" ") for cell in header)
    for line, row in _rows(text, separator, strict=True, padded=padded):
        filled = [cell for cell in row if cell.strip()]
        comment = row[0].startswith("# ") or (len(filled) == 1 and row[0].startswith("#"))
        if line <= start or row == header or comment:
            continue
        if not known and len(filled) > 1:
            raise ValueError(_NO_HEADER)
        row = row if known else filled
        if "".join(row[len(header) :]).strip():
            raise ValueError(f"line {line} has more cells than the header. Is a comma unquoted?")
        rows[line] = (row + [""] * len(header))[: len(header)]
    table = Table([cell.strip() for cell in header], rows)
    return table._replace(unsure_name=_check_letters(table)) if encoding == "cp1252" else table


def refuse_other_languages(header: list[str]) -> None:
    if heading := next((cell for cell in header if _TRANSLATED.fullmatch(simplify(cell))), None):
        raise ValueError(
            f"its headings, such as {heading.strip()!r}, are not in English. Download it with the "
            "LMS's language set to English, or name a column Username or Email"
        )


def _check_bare_list(text: str) -> None:
    """Refuse a file with no known heading, unless each line is like the others: one id."""
    lines = [line.strip(' ,;\t"') for line in text.splitlines() if not line.startswith("#")]
    first, *rest = [line for line in lines if line] or [""]
    cells = [re.split("[,;\t|]", line) for line in (first, *rest[:50])]
    refuse_other_languages(next((row for row in cells if len(row) > 1), cells[0]))
    if any(len(row) > 1 for row in cells):
        raise ValueError(_NO_HEADER)
    rest_are_coded = all(re.search(r"[\d@]", line) for line in rest)
    has_the_only_capital = first != first.lower() and all(line == line.lower() for line in rest)
    if rest and not re.search(r"[\d@]", first) and (rest_are_coded or has_the_only_capital):
        raise ValueError(
            f"its first line, {first!r}, may be a heading or a student. Change it to Username, "
            "or add a line that says Username above it"
        )


def _check_letters(table: Table) -> str:
    """Refuse names that Windows-1252 plainly misreads, and return one that it may misread."""
    columns = roles(table.header).values()
    names = [(line, row[at]) for line, row in table.rows.items() for at in columns]
    for line, name in names:
        if _NOT_LETTERS.search(name):
            raise ValueError(
                f"line {line} reads as {name!r}, so it is in a code page such as Windows-1250, "
                f"not in UTF-8 or Windows-1252. {SAVE_AS_UTF8}"
            )
    return next((name for _, name in names if re.search("(?i)[àãåæèêìïðñòõøùûþœÿ]", name)), "")


def _text(path: Path) -> tuple[str, str]:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_BYTES // 10**6} MB")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError("it is a workbook or a zip. Save the class list as CSV")
    text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise ValueError("it is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8")
    return str(text), text.encoding


def _header(text: str, separator: str) -> tuple[int, int, list[str]]:
    """Return the likeliest header near the top: its count of known headings, line and cells."""
    best: tuple[int, int, list[str]] = 0, 0, []
    for line, row in islice(_rows(text, separator), 50):
        known = [simplify(row[index]) for index in roles(row).values()]
        # Under anonymous marking, a grading worksheet has no column that names anybody.
        known += [heading for heading in map(simplify, row) if heading == "lastmodifiedgrade"]
        if len(known) > best[0] and known != ["sid"]:  # On its own, that is somebody called Sid.
            width = max(index for index, cell in enumerate(row) if cell.strip()) + 1
            best = len(known), line, row[:width]
    return best


def _rows(
    text: str, separator: str, *, strict: bool = False, padded: bool = False
) -> Iterator[tuple[int, list[str]]]:
    # Spaces after a closing quote are harmless, but strict reading would refuse them.
    text = re.sub(rf'" +(?=[{separator}\r\n]|$)', '"', text) if strict else text
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=strict)
    line = 1
    try:
        for row in reader:
            if "".join(row).strip():
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise ValueError(f"line {line} has a stray or unclosed quote ({error})") from None
