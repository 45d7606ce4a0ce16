"""dqrun as users get it: installed outside the checkout."""

import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from feeds.orders import set_up
from openpyxl import Workbook
from support.project import REPOSITORY, finish

UV = Path(sys.executable).with_name("uv")
# Any connection from Python ends the process.
NO_NETWORK = "import os, sys\nsys.addaudithook(lambda event, _: event == 'socket.connect' and os._exit(99))\n"
# Runs each of its arguments as a command, so that dbt is imported once.
IN_TURN = """
import contextlib, sys
from dqrun._cli import main
for command in sys.argv[1:]:
    with contextlib.suppress(SystemExit):
        main(command.split())
"""
EXTRAS = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def packages_of(extra):
    """Without their versions, and with those of any other extra that it takes in."""
    names = [re.split("[<>=]", requirement)[0] for requirement in EXTRAS[extra]]
    return {each for name in names for each in (packages_of(name[6:-1]) if name.startswith("dqrun[") else [name])}


def need_every_extra(project):
    """Gives the project a use for each. Returns the commands that meet them."""
    places = ["s3://bucket/*.csv", "gs://bucket/*.csv", "az://container/*.csv", "sftp://127.0.0.1/*.csv"]
    layout = yaml.safe_load((project / "dqrun.yml").read_text())["feeds"]["invoice"]
    feeds = {f"feed_{number}": layout | {"files": place} for number, place in enumerate(places)}
    Workbook().save(project / "delivery.xlsx")
    (project / "dqrun.yml").write_text(yaml.safe_dump({"settle_seconds": 0, "feeds": feeds}))
    adapters = ("spark", "trino", "snowflake", "bigquery")
    profiles = yaml.safe_load((project / "profiles.yml").read_text())
    profiles["invoices"]["outputs"] |= {name: {"type": name} for name in adapters}
    (project / "profiles.yml").write_text(yaml.safe_dump(profiles))
    return ["serve", "run", "suggest delivery.xlsx", *(f"status --target {name}" for name in adapters)]


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_init_and_run_work_with_no_network_and_each_missing_extra_is_named(tmp_path, origin):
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

    result = installed("python", "-c", IN_TURN, *need_every_extra(project), cwd=project)
    said = result.stdout + result.stderr
    advice = re.findall(r"needs dqrun's extra `(\w+)`: pip install (.+)", said)
    expected = {extra: packages_of(extra) for extra in EXTRAS if extra != "dev"}
    assert {extra: set(shlex.split(packages)) for extra, packages in advice} == expected, said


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
