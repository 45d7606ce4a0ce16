"""A project that the first release made and worked in goes on with this one, upgraded as docs/upgrading.md says."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from collections import Counter

import pytest
from feeds.orders import deliver, only_batch_of, published, set_up, without_later_fields
from feeds.sheets import exported, repair, statuses
from gates.gating import batches, gate, rows, states
from slow.consumer import PROGRAMS
from support.project import REPOSITORY, Result, rule

pytestmark = pytest.mark.not_on("spark", reason="A local Spark cannot be shared with another process.")

FIRST_RELEASE = "1895f62"
RULES = (
    rule("between", "amount", min=0),
    rule("not_null", "amount", type="DROP"),
    rule("aggregate", value="sum(amount) <= 100", source="total"),
    rule("layout", step="PRE_STAGE", threshold=50),
)
GATES = {"accepted": "orders", "undecided": "orders", "summed": "total"}


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    """Its files, from this repository's history. It runs on the tests' own dbt and other libraries."""
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=REPOSITORY, capture_output=True)
    assert archive.returncode == 0, f"This needs the whole history (git fetch --unshallow): {archive.stderr.decode()}"
    folder = tmp_path_factory.mktemp("first_release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def promised(release):
    return set((release / "tests" / "public_surface.txt").read_text().splitlines())


def test_every_public_name_of_the_first_release_is_still_promised(first_release):
    """tests/test_public_surface.py holds the code to today's list."""
    assert promised(first_release) < promised(REPOSITORY)


def mart(project, release):
    """{view: its rows}, in the columns that the release promised."""
    views = {}
    for line in sorted(promised(release)):
        if line.startswith("mart "):
            view, column = line.removeprefix("mart ").split(".")
            views.setdefault(view, []).append(column)
    return {view: Counter(project.sql(f"select {', '.join(each)} from main_dq.{view}")) for view, each in views.items()}


def test_held_overridden_and_quarantined_batches_go_on(shared_project, engine, first_release):
    project = shared_project(engine, "upgraded")

    def old(program, *arguments):
        command = [sys.executable, "-m", "dqrun"] if program == "dqrun" else [PROGRAMS / program]
        environment = os.environ | {"PYTHONPATH": str(first_release)}
        ended = subprocess.run([*command, *map(str, arguments)], cwd=project.path, env=environment, capture_output=True)
        return Result(ended.returncode, ended.stdout.decode(), ended.stderr.decode())

    for folder in ("dbt_packages", "seeds"):
        shutil.rmtree(project.path / folder)
    (project.path / "packages.yml").unlink()
    assert old("dqrun", "init").status == 0
    set_up(project, RULES, control={"file": "{stem}.ctl"}, statistics={"group_by": "amount"})

    def send(stem, *records):
        deliver(project, f"{stem}.csv", *records)
        project.write(f"landing/{stem}.ctl", f"Rows={len(records)}\n")

    send("1_whole", "5,50")
    send("2_quarantined", "1,10", "2,")
    send("3_held", "3,-3", "4,", "x,8")
    whole, quarantined, held = old("dqrun", "run", "--json").json["batches"]
    assert [batch["state"] for batch in (whole, quarantined, held)] == ["PUBLISHED", "PUBLISHED", "HELD_POST_STAGE"]
    project.table(
        "incoming", "id integer, amount numeric, note text", [(1, -1.5, "Łódź"), (2, None, "b"), (3, 300, "c")]
    )
    for name, source in GATES.items():
        gate(project, name, f"'{source}', key='id'")
    assert old("dbt", "build").status == 1
    for name, rule_id in {"accepted": 1, "summed": 3}.items():
        assert old("dqrun", "override", batches(project, name)[0][0], "--rule", rule_id, "--reason", "Fine").status == 0
    before = mart(project, first_release)
    assert (before["data_quality_batch"].total(), [view for view in before if not before[view]]) == (6, [])

    assert "version 0.1.0 of the dqrun dbt package" in project.dqrun("status").err
    assert project.dqrun("init").status == 0
    assert project.dqrun("run", "--json").json["batches"] == []
    assert mart(project, first_release) == before

    assert without_later_fields(project.dqrun("show", held["batch_id"], "--limit", 5, "--json").batch, held) == held
    assert "--rule 1 --quarantine" in project.dqrun("show", held["batch_id"]).out
    for batch_id in (held["batch_id"], batches(project, "undecided")[0][0]):
        assert project.dqrun("override", batch_id, "--rule", 1, "--reason", "Fine").status == 0
    assert project.dqrun("resume", held["batch_id"]).status == 0
    send("4_new", "6,60", "7,")
    assert project.dqrun("run").status == 0
    assert published(project) == [(1, 10), (3, -3), (5, 50), (6, 60)]
    assert project.sql("select id from main_dq.orders_quarantine order by 1") == [(2,), (4,), (7,)]
    assert only_batch_of(project, "1_whole.csv")[1] == ["PUBLISHED", 1, 1, 0, 0]
    for name in ("2_quarantined.csv", "4_new.csv"):
        assert only_batch_of(project, name)[1] == ["PUBLISHED", 2, 1, 1, 0]
    assert only_batch_of(project, "3_held.csv")[1] == ["PUBLISHED", 3, 1, 1, 1]
    assert project.sql(
        "select data_quality_rule_id, verdict, pass_count, fail_count from main_dq.data_quality_rule_summary "
        f"where batch_id = '{held['batch_id']}' order by 1"
    ) == [(1, "O", 1, 1), (2, "P", 1, 1), (4, "P", 2, 1)]

    parent = quarantined["batch_id"]
    assert repair(project, parent, [row | {"amount": "20"} for row in exported(project, parent)]).status == 0
    assert published(project) == [(1, 10), (2, 20), (3, -3), (5, 50), (6, 60)]
    assert statuses(project, parent) == {3: "REPAIRED"}
    assert project.dqrun("withdraw", parent, "--reason", "Wrong").status == 0
    assert published(project) == [(3, -3), (5, 50), (6, 60)]

    built = project.dbt("build")
    for name in ("accepted", "undecided"):
        assert states(project, name) == ["SUPERSEDED", "PUBLISHED"], built.out
        assert [row[:3] for row in rows(project, name)] == [(1, -1.5, "Łódź"), (3, 300, "c")]
    # That override covered any sum at all, so it is asked for again.
    assert states(project, "summed") == ["HELD_POST_STAGE", "HELD_POST_STAGE"]
    assert "summed" not in project.tables("main")

    assert old("dqrun", "init").status == 0
    assert "written by a newer dqrun" in old("dqrun", "run").err
