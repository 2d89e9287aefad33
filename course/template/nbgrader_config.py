"""Makes nbgrader's own commands, and Formgrader, work through lrcourse."""

from pathlib import Path

c = get_config()  # noqa: F821

c.CourseDirectory.root = str(Path(__file__).resolve().parent)
c.CourseDirectory.course_id = "linear-regression"
c.CourseDirectory.source_directory = "source_notebooks"
c.CourseDirectory.ignore = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]
c.CourseDirectory.ignore += ["lrcourse-marks.json", ".*.draft"]
c.CourseDirectory.ignore += [".collected.json"]  # A student could set their own time with one.

# Named as strings: if one cannot load, nbgrader then stops. An import that failed here would
# leave it running with its own engine.
c.GenerateAssignment.exporter_class = "lrcourse.nbgrader_plugin.ReleaseExporter"
c.Autograde.exporter_class = "lrcourse.nbgrader_plugin.GradingExporter"
c.GenerateFeedback.exporter_class = "lrcourse.nbgrader_plugin.FeedbackExporter"

# On a JupyterHub or a shared machine: the folder through which work goes out and comes back.
# c.Exchange.root = "/srv/nbgrader/exchange"

# nbgrader cannot grade a renamed notebook, so have the exchange refuse one. Students do not read
# this file, so their own nbgrader_config.py needs this line too, and the exchange's folder.
c.ExchangeSubmit.strict = True

try:
    from lrcourse.nbgrader_settings import add_settings
except ImportError:
    pass  # The three exporters then stop nbgrader.
else:
    add_settings(c)
