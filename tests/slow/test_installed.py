"""dqrun as users get it: installed outside the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from feeds.orders import set_up
from support.project import REPOSITORY, finish

UV = Path(sys.executable).with_name("uv")
# Any connection from Python ends the process.
NO_NETWORK = "import os, sys\nsys.addaudithook(lambda event, _: event == 'socket.connect' and os._exit(99))\n"


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_init_and_run_work_with_no_network(tmp_path, origin):
    if origin == "wheel":
        subprocess.run([UV, "build", "--quiet", "--out-dir", tmp_path / "dist", REPOSITORY], check=True)
    requirement = next((tmp_path / "dist").glob("*.whl")) if origin == "wheel" else f"git+{REPOSITORY.as_uri()}"
    environment = tmp_path / "environment"
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, environment], check=True)
    wanted = [requirement, "dbt-core<1.12"]  # As the README advises behind a firewall.
    subprocess.run([UV, "pip", "install", "--quiet", "--python", environment / "bin/python", *wanted], check=True)
    (tmp_path / "sitecustomize.py").write_text(NO_NETWORK)

    def installed(program, *arguments, cwd):
        variables = os.environ | {"PYTHONPATH": str(tmp_path)}
        command = [environment / "bin" / program, *arguments]
        return subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True)

    project = tmp_path / "my invoices"
    assert installed("dqrun", "init", project.name, cwd=tmp_path).returncode == 0
    result = installed("dqrun", "run", "--json", cwd=project)
    assert (result.returncode, result.stderr) == (1, "")
    assert json.loads(result.stdout)["batches"][0]["state"] == "HELD_POST_STAGE"
    assert installed("dbt", "build", cwd=project).returncode == 0


@pytest.mark.not_on("spark", reason="A local Spark cannot be shared with another process.")
def test_a_million_rows_run_in_under_a_gigabyte(project):
    import duckdb

    columns = {"id": "integer", "amount": "integer", "day": "date", "address": "text", "total": "decimal(10,2)"}
    set_up(project, columns=columns, publish={"file": "outbox/{stem}.csv"})
    rows = """
        select i as id, i % 1000 as amount, date '2024-01-01' + cast(i % 365 as int) as day,
            md5(cast(i as text)) || ' Harbour Street' as address, cast(i / 100 as decimal(10, 2)) as total
        from range(1000000) as numbers (i)
    """
    duckdb.sql(rows).write_csv(str(project.write("landing/big.csv", "")))
    with_peak = (
        "import resource, subprocess, sys; subprocess.run([sys.executable, '-m', 'dqrun', 'run', '--json']);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
    )
    result = finish(project.start(program=("-c", with_peak)))
    assert result.batch["rows"]["published"] == 1_000_000
    assert int(result.err) / (1024 if sys.platform == "darwin" else 1) < 1024 * 1024
