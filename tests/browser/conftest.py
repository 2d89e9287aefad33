"""Start JupyterLab servers on loopback, each with a home of its own, and open them in Chromium."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from lrcourse.model.folder import Course
from lrcourse.workflows.create import create

PATIENCE = 120  # Seconds for any one step. Only a failing test waits that long.

_LAB_OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--LabApp.expose_app_in_browser=True",
    "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    # These three would go to the network.
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
_LAB_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false"},
    # Otherwise the cells that are out of sight are not in the page.
    "notebook-extension/tracker": {"windowingMode": "none"},
}


class Account:
    """A user with a home folder, who shares no Jupyter settings with anyone."""

    def __init__(self, home, browser):
        self.home, self.browser = home, browser
        self.config = home / ".jupyter"
        self.log = home / ".jupyterlab.log"
        self.server = self.context = None
        for name, settings in _LAB_SETTINGS.items():
            path = self.config / f"lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps(settings))
        theirs = ("JUPYTER", "IPYTHON", "NBGRADER", "XDG_", "MPL", "PYTEST")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(theirs)} | {
            "HOME": str(home),
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
            "JUPYTER_RUNTIME_DIR": str(home / ".runtime"),
            "JUPYTER_TOKEN": secrets.token_hex(16),
        }

    def run(self, *command, cwd):
        done = subprocess.run(
            command, cwd=cwd, env=self.environment, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start_lab(self, folder):
        """Return at once, so that several servers can start side by side."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]  # If it is taken meanwhile, Jupyter picks another.
        with self.log.open("w") as log:
            self.server = psutil.Popen(
                [sys.executable, "-m", "jupyterlab", f"--port={port}", *_LAB_OPTIONS],
                cwd=folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def open_lab(self, path=""):
        """Return a page that shows JupyterLab, ready for commands."""
        self.context = self.browser.new_context(viewport={"width": 1400, "height": 1000})
        self.context.set_default_timeout(PATIENCE * 1000)
        page = self.context.new_page()
        where = f"lab/tree/{path}" if path else "lab"
        token = self.environment["JUPYTER_TOKEN"]
        page.goto(f"http://127.0.0.1:{self._port()}/{where}?token={token}")
        page.wait_for_function("window.jupyterapp?.restored.then(() => true)")
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        return page

    def _port(self):
        facts = Path(self.environment["JUPYTER_RUNTIME_DIR"], f"jpserver-{self.server.pid}.json")
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            with suppress(OSError, ValueError):
                port = json.loads(facts.read_bytes())["port"]
                socket.create_connection(("127.0.0.1", port)).close()
                return port
            with suppress(psutil.TimeoutExpired):
                pytest.fail(f"JupyterLab ended with code {self.server.wait(0.1)}.")
        pytest.fail("JupyterLab did not start.")

    def stop_lab(self):
        with suppress(psutil.NoSuchProcess):
            for process in [self.server, *self.server.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self.server.wait()

    def close(self):
        if self.server:
            self.stop_lab()
            print(self.log.read_text(errors="replace"))  # pytest shows it after a failure.
        if self.context:
            self.context.close()


@pytest.fixture
def browser():
    """One for each test: while Playwright runs, no other test could start an event loop."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        give_up = pytest.fail if "CI" in os.environ else pytest.skip
        give_up("The browser tests need `chromium` on PATH.")
    expect.set_options(timeout=PATIENCE * 1000)
    # Formgrader asks the network for MathJax, which must neither help nor hold up a test.
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        options = {"executable_path": program, "args": ["--disable-gpu", "--disable-quic", offline]}
        with closing(playwright.chromium.launch(**options)) as chromium:
            yield chromium


@pytest.fixture
def account(browser, tmp_path):
    """Return a function that makes an `Account` from a name."""
    with ExitStack() as stack:
        yield lambda name: stack.enter_context(closing(Account(tmp_path / name, browser)))


@pytest.fixture
def assignment(browser, tmp_path):
    """The only assignment of a new course, not yet released."""
    course = create(tmp_path / "my course")
    (course.root / "secret.key").write_text("a fixed secret, so that every run draws the same data")
    # A busy machine must not time an answer out.
    (course.root / "course.toml").write_text("[limits]\nseconds = 60\n")
    for folder in (course.root / "source_notebooks").iterdir():
        if folder.name != "04_closed_form":
            shutil.rmtree(folder)
    [assignment] = Course.find(course.root).assignments(["04_closed_form"])
    return assignment
