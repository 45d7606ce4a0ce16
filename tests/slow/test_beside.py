"""The runner, installed into an environment that someone already works in."""

import shutil
import sys

import pytest
from slow.consumer import PROGRAMS, run, succeed
from support.project import REPOSITORY

UV = PROGRAMS / "uv"
# Releases after 1.12.0 download a binary while installing.
DBT_1_12 = [
    "--only-binary",
    "dbt-core-experimental-parser",
    "dbt-core==1.12.0",
    "dbt-core-experimental-parser==2.0.0a4",
]


def python(version, folder):
    if version is None:
        return sys.executable
    if not shutil.which("micromamba"):
        pytest.skip(f"Python {version} is fetched with micromamba.")
    succeed(
        folder, "micromamba", "create", "-qy", "--prefix", folder / "python", "-c", "conda-forge", f"python={version}"
    )
    return folder / "python" / "bin" / "python"


@pytest.mark.parametrize(
    ("version", "theirs"),
    [(None, ["dbt-core~=1.11.0", "duckdb~=1.4.0"]), ("3.13", [*DBT_1_12, "duckdb~=1.4.0"])],
    ids=["dbt 1.11", "dbt 1.12 on Python 3.13"],
)
def test_it_changes_neither_dbt_nor_duckdb_and_publishes_a_held_file(tmp_path, version, theirs):
    programs, project = tmp_path / "venv" / "bin", tmp_path / "invoices"
    succeed(tmp_path, UV, "venv", "--python", python(version, tmp_path), "venv")

    def install(*wanted):
        succeed(tmp_path, UV, "pip", "install", "--python", programs / "python", *wanted)
        return set(succeed(tmp_path, UV, "pip", "freeze", "--python", programs / "python").out.splitlines())

    before = install(*theirs, "dbt-duckdb")
    assert before - install(REPOSITORY) == set()

    succeed(tmp_path, programs / "dqrun", "init", project)
    held = run(project, programs / "dqrun", "run", "--json")
    assert (held.status, held.batch["state"]) == (1, "HELD_POST_STAGE"), held.text
    succeed(project, programs / "dqrun", "override", held.batch["batch_id"], "--rule", 3, "--reason", "agreed")
    resumed = succeed(project, programs / "dqrun", "resume", held.batch["batch_id"], "--json")
    assert (resumed.batch["state"], resumed.batch["rows"]["published"]) == ("PUBLISHED", 5)
    assert len((project / "outbox" / "Invoice_202001.csv").read_text().splitlines()) == 6
    succeed(project, programs / "dbt", "build")
