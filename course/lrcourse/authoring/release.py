"""Have nbgrader make the student version, and swap it in only once it is whole."""

import logging
import os
import shutil
import sysconfig
import tempfile
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config.loader import PyFileConfigLoader

from lrcourse.errors import CourseError
from lrcourse.folder import Assignment
from lrcourse.nbgrader_plugin import ReleaseExporter


class _Generate(GenerateAssignment):  # type: ignore[misc]
    """nbgrader logs why it failed and raises something vaguer, so keep the cause."""

    cause: Exception | None = None

    def convert_single_notebook(self, notebook_filename: str) -> None:
        try:
            super().convert_single_notebook(notebook_filename)
        except Exception as error:
            self.cause = error
            raise


def release(assignment: Assignment) -> None:
    root = assignment.course.root
    # To start a gradebook nbgrader runs `alembic`, which is on PATH only in an active environment.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    try:
        config = PyFileConfigLoader("nbgrader_config.py", str(root)).load_config()
    except Exception as error:
        raise CourseError(f"{root / 'nbgrader_config.py'} does not load: {error!r}.") from None
    silent = logging.Logger("nbgrader", logging.CRITICAL)

    with tempfile.TemporaryDirectory(prefix=".release-", dir=root) as staging:
        folders = CourseDirectory(config=config)
        folders.root, folders.release_directory = str(root), Path(staging).name
        folders.assignment_id = folders.notebook_id = assignment.name
        converter = _Generate(coursedir=folders, config=config, log=silent)
        converter.exporter_class = ReleaseExporter
        try:
            converter.start()
        except NbGraderException as error:
            cause = str(converter.cause or error).partition("\n")[0].rstrip(".")
            raise CourseError(f"{assignment.name} was not released: {cause}.") from None
        target = assignment.released.parent
        target.parent.mkdir(exist_ok=True)
        if target.exists():
            target.rename(Path(staging, ".previous"))
        shutil.move(Path(staging, assignment.name), target)
