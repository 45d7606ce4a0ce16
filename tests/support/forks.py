"""Real processes that start with dbt imported, for tests that kill dozens of them."""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

from support.project import Result

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["dqrun._warehouse.dbt_session", "dqrun._cli", "pyarrow.csv", "pyarrow.compute"])


def forked(project, function, *arguments):
    """Runs a function of an importable module in the project's folder. A signal gives a negative status."""
    with tempfile.TemporaryDirectory() as folder:
        out, err = Path(folder, "out"), Path(folder, "err")
        process = _FORKS.Process(target=_run, args=(project.path, dict(os.environ), out, err, function, arguments))
        process.start()
        process.join(timeout=300)
        assert process.exitcode is not None, "It did not end."
        return Result(process.exitcode, out.read_text(), err.read_text())


def _run(folder, environment, out, err, function, arguments):
    os.chdir(folder)
    # A fork would keep the environment of whichever test forked first.
    os.environ.clear()
    os.environ.update(environment)
    for path, stream in ((out, sys.stdout), (err, sys.stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), stream.fileno())
    function(*arguments)
