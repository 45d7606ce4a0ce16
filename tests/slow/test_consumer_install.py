"""Both ways of setting up that docs/dbt.md gives, with a real `dbt deps`."""

import shutil
import sys

import pytest
from slow.consumer import (
    PROGRAMS,
    build_close_and_override,
    publish_package,
    set_up_by_hand,
    start_project,
    succeed,
)

pytestmark = pytest.mark.not_on("spark", reason="A local Spark cannot be shared with another process.")

DBT = PROGRAMS / "dbt"


def test_by_hand_from_a_git_url(shared_project, engine, tmp_path):
    project = shared_project(engine, "consumer")
    set_up_by_hand(project, publish_package(tmp_path))
    succeed(project.path, DBT, "deps")
    build_close_and_override(project, DBT)
    selected = succeed(project.path, DBT, "ls", "--quiet", "--select", "config.meta.dqrun.data_source:Invoice")
    assert selected.out.split() == ["invoices.invoice"]


def test_dqrun_init_in_an_existing_project(shared_project, engine):
    project = shared_project(engine, "consumer")
    start_project(project)
    succeed(project.path, sys.executable, "-m", "dqrun", "init")
    # As in a fresh checkout of the project.
    shutil.rmtree(project.path / "dbt_packages")
    succeed(project.path, DBT, "deps")
    assert "WARN" not in succeed(project.path, DBT, "seed", "--warn-error").text.replace("WARN=0", "")

    for name, row in (
        ("", "1,Has an id,,GATING,,,,invoice_id,,,not_null,,,,,,"),
        ("_execute", "Invoice,1,POST_STAGE,,"),
    ):
        with (project.path / "seeds" / f"data_quality_rule{name}.csv").open("a") as seed:
            seed.write(row + "\n")
    succeed(project.path, DBT, "build", "--warn-error")
    assert project.sql("select rule_name, verdict from main_dq.data_quality_rule_summary") == [("Has an id", "P")]
    assert project.sql("select revenue from main.revenue") == [(30,)]
