"""The two ways in which a test runs dbt. Both give (exit status, output, {node's name: (status, message)})."""

import io
import json
import os
import re
import subprocess
from contextlib import chdir, redirect_stdout


def in_this_process(folder, arguments):
    """The tests' own dbt. A new process would spend seconds importing it."""
    from dbt.adapters.factory import reset_adapters
    from dbt.cli.main import dbtRunner

    out = io.StringIO()
    with chdir(folder), redirect_stdout(out):
        invoked = dbtRunner().invoke([*arguments, "--no-use-colors", "--log-level-file", "none"])
        reset_adapters()
    runs = [run for run in getattr(invoked.result, "results", []) if hasattr(run, "node")]
    status = 0 if invoked.success else 2 if invoked.exception else 1
    return status, out.getvalue(), {run.node.name: (str(run.status), run.message) for run in runs}


def as_a_process(program, folder, arguments):
    results = folder / "target" / "run_results.json"
    before = results.read_bytes() if results.exists() else None
    ended = subprocess.run(
        [program, *arguments],
        cwd=folder,
        env=os.environ | {"RUST_BACKTRACE": "0"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,  # dbt 2 prints its errors there.
        encoding="utf-8",
        timeout=600,
    )
    # After an operation, dbt 2 lists every node of the project with the operation's status.
    has_results = arguments[0] != "run-operation" and results.exists() and results.read_bytes() != before
    return ended.returncode, re.sub(r"\x1b\[[\d;]*m", "", ended.stdout), _runs(results) if has_results else {}


def _runs(results):
    manifest = results.with_name("manifest.json")
    nodes = json.loads(manifest.read_bytes())["nodes"] if manifest.exists() else {}
    # dbt 2 lists ephemeral models as skipped, and dbt 1 not at all.
    ephemeral = {name for name, node in nodes.items() if node["config"].get("materialized") == "ephemeral"}
    return {
        run["unique_id"].split(".")[2]: (run["status"], run["message"])
        for run in json.loads(results.read_bytes())["results"]
        if run["unique_id"] not in ephemeral
    }
