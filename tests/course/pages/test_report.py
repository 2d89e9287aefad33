"""The class report says what to teach again, and who needs attention."""

import re
from html import unescape

N_MINUS_1 = "def variance(x):\n    return np.sum((x - x.mean()) ** 2) / (len(x) - 1)"


def test_the_report_counts_mistakes_groups_unnamed_ones_and_lists_people(classroom):
    answers = {
        "right": classroom.solutions["variance"],
        "slip1": N_MINUS_1,
        "slip2": N_MINUS_1,
        "odd1": "def variance(x):\n    return np.ptp(x) ** 3  # <script>",
        "odd2": "def variance(v):\n    return (max(v) - min(v)) ** 3",
        "other": "def variance(x):\n    return x[0] * x[1] + 0.123",
    }
    for student, code in answers.items():
        path = classroom.hand_in(student, classroom.notebook(variance=code, written="Because."))
    path.with_name("timestamp.txt").write_text("2026-03-05 09:00:00.000000 UTC")
    classroom.hand_in("torn", b"{")
    (classroom.root / "class.csv").write_text("\n".join(["username", "absent", "torn", *answers]))
    with (classroom.root / "course.toml").open("a") as settings:
        settings.write('[assignments.04_closed_form]\ndue = "2026-03-03 23:59Z"\n')
    classroom.run("roster", "class.csv")
    classroom.grade()

    page = classroom.run("report", "04_closed_form").stdout
    assert page.strip() == (classroom.root / "reports/04_closed_form.html").read_text("utf-8")
    assert not re.search(r"<script|<link|src=|https?:", page)
    text = " ".join(unescape(re.sub(r"<[^>]+>", " ", page)).split())
    for fact in [
        "2 divides by n minus 1",
        "variance 14%",
        "covariance 86%",
        "2 variance returns",
        "1 variance returns",
        "odd1, odd2",
        "These are the 7 scores of lrcourse export --without-unmarked",
        "Missing (1) absent",
        "Late (1) other (2 days late)",
        "Written answer to mark (6)",
        "Waiting for review (1) torn: 04_closed_form.ipynb is not valid JSON",
    ]:
        assert fact in text
