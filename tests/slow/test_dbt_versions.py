"""The dbt package on releases of dbt that the runner does not use."""

import json
import sys

import pytest
from slow.consumer import PROGRAMS, build_close_and_override, publish_package, set_up_by_hand, succeed

pytestmark = pytest.mark.not_on("spark", reason="A local Spark cannot be shared with another process.")


@pytest.fixture(scope="module")
def newer(tmp_path_factory):
    """The programs of dbt-core 1.12, which bring the 2.x parser."""
    folder, uv = tmp_path_factory.mktemp("dbt-1.12"), PROGRAMS / "uv"
    succeed(folder, uv, "venv", "--python", sys.executable, "venv")
    # The parser's source distribution would download its binary from GitHub.
    wanted = ("--only-binary", "dbt-core-experimental-parser", "dbt-core>=1.12,<1.13", "dbt-duckdb", "dbt-postgres")
    succeed(folder, uv, "pip", "install", "--compile-bytecode", "--python", folder / "venv" / "bin" / "python", *wanted)
    return folder / "venv" / "bin"


def manifest(project):
    return json.loads((project.path / "target" / "manifest.json").read_text())


def test_a_consumer_builds_on_1_12(shared_project, engine, newer, tmp_path):
    project = shared_project(engine, "newer")
    set_up_by_hand(project, publish_package(tmp_path))
    succeed(project.path, newer / "dbt", "deps")
    build_close_and_override(project, newer / "dbt")
    assert manifest(project)["metadata"]["dbt_version"].startswith("1.12.")


def test_a_consumer_parses_on_2(shared_project, newer, tmp_path):
    project = shared_project("duckdb", "newer")
    set_up_by_hand(project, publish_package(tmp_path))
    succeed(project.path, newer / "dbt", "deps")
    succeed(project.path, newer / "dbt-core-experimental-parser", "parse", "--no-version-check")
    parsed = manifest(project)
    assert parsed["metadata"]["dbt_version"].startswith("2.")
    invoice = parsed["nodes"]["model.invoices.invoice"]
    assert invoice["config"]["materialized"] == "dq_gate"
    assert set(invoice["depends_on"]["nodes"]) == {
        "model.invoices.stg_invoice",
        "model.dqrun.dqrun_ledger",
        "seed.invoices.data_quality_rule",
        "seed.invoices.data_quality_rule_execute",
    }
