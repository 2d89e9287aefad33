"""A student works in the released folder, in JupyterLab."""

import json
import re
import shutil

from playwright.sync_api import expect

WRONG = "return np.sum((x - np.mean(x)) ** 2) / (len(x) - 1)"
RIGHT = "return np.mean((x - np.mean(x)) ** 2)"


class Notebook:
    """An open notebook, whose cells go by their nbgrader names."""

    def __init__(self, page, path):
        self.page = page
        cells = json.loads(path.read_bytes())["cells"]
        self.names = [cell["metadata"].get("nbgrader", {}).get("grade_id") for cell in cells]
        expect(page.locator(".jp-Notebook .jp-Cell")).to_have_count(len(cells))
        page.wait_for_function(
            "jupyterapp.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
        )

    def cell(self, name):
        return self.page.locator(".jp-Notebook .jp-Cell").nth(self.names.index(name))

    def run(self, name):
        """Run a cell, and return its output."""
        self.cell(name).locator(".cm-content").click()
        self.page.keyboard.press("Shift+Enter")
        return self.cell(name).locator(".jp-OutputArea")

    def replace_last_line(self, name, code):
        self.cell(name).locator(".cm-line").last.click()
        self.page.keyboard.press("End")
        self.page.keyboard.press("Shift+Home")  # This stops at the indent.
        self.page.keyboard.type(code)
        expect(self.cell(name).locator(".cm-line").last).to_have_text(code)
        self.page.keyboard.press("Shift+Enter")


def test_a_student_gets_a_hint_then_a_pass_and_moves_a_slider(assignment, account):
    student = account("student")
    folder = student.home / assignment.name
    folder.mkdir()
    student.start_lab(folder)
    account("instructor").run("lrcourse", "release", cwd=assignment.course.root)
    shutil.copytree(assignment.released.parent, folder, dirs_exist_ok=True)
    page = student.open_lab(assignment.released.name)
    notebook = Notebook(page, assignment.released)

    notebook.run("setup_imports")
    notebook.run("variance")
    expect(notebook.run("check_variance")).to_contain_text("variance: not answered yet")

    notebook.replace_last_line("variance", WRONG)
    verdict = notebook.run("check_variance")
    expect(verdict).to_contain_text("variance: not yet")
    expect(verdict).to_contain_text(re.compile(r"Hint.*n [-−] 1"))

    notebook.replace_last_line("variance", RIGHT)
    expect(notebook.run("check_variance")).to_contain_text(re.compile(r"all \d+ checks pass"))

    exploration = notebook.run("explore_two_lines")
    picture = exploration.locator("img")
    expect(picture).to_be_visible()
    before = picture.get_attribute("src")
    exploration.get_by_role("slider").first.press("ArrowLeft")
    # The old picture is taken away before the new one comes, so wait for the new one itself.
    page.wait_for_function(
        "([area, old]) => (area.querySelector('img')?.src ?? old) != old",
        arg=[exploration.element_handle(), before],
    )

    prose = page.locator(".jp-MarkdownCell .jp-RenderedMarkdown")
    expect(prose.locator("mjx-container").first).to_be_visible()
    expect(prose.filter(has_text="$")).to_have_count(0)
    expect(prose.locator("mjx-merror")).to_have_count(0)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
