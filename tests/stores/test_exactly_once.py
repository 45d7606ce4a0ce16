"""A run is killed, or loses its store, at each step. Every file is published once, with all that belongs to it.

Each run first finishes the file of the run before, and is then struck while it takes a file of its own.
"""

import signal

import pytest
from feeds.orders import states, work_tables
from stores.remote_orders import assert_published_once, deliver_to, set_up_in
from stores.steps import run_and_die_after, watched_steps
from support.forks import forked

REQUESTS = {"s3": {"get_object", "put_object", "delete_object"}, "sftp": {"open", "rename", "remove"}}


def steps_of_a_file(store, project):
    deliver_to(store, 100)
    with watched_steps() as steps:
        assert project.dqrun("run").status == 0
    return list(enumerate(steps))


def assert_all_published_once(store, project, steps, files_stay=False):
    assert project.dqrun("run").status == 0
    for number, name in steps:
        assert_published_once(store, project, number, (number, name))
    numbers = [100, *dict(steps)]
    names = sorted(f"{number}.{end}" for number in numbers for end in ("csv", "ctl"))
    assert project.sql("select count(*) from main.orders") == [(2 * len(numbers),)]
    assert [state for _, state in states(project)] == ["PUBLISHED"] * len(numbers)
    assert (store.names("landing"), store.names("outbox")) == (names if files_stay else [], names)
    assert store.names("receipts") == [name for name in names if name.endswith(".csv")]
    assert len(store.names("archive")) == len(names)
    assert (work_tables(project), list((project.path / "target/dqrun/spool").iterdir())) == ([], [])


@pytest.mark.parametrize("read_only", [False, True], ids=["files_move", "files_stay"])
def test_a_kill_after_any_step(store, duckdb_project, pytestconfig, read_only):
    project = set_up_in(store, duckdb_project, read_only=read_only)
    steps = steps_of_a_file(store, project)
    assert {"commit", "put_object" if store.url.startswith("s3") else "rename"} <= {name for _, name in steps}
    if pytestconfig.getoption("quick"):
        steps = steps[3::8]
    for number, name in steps:
        deliver_to(store, number)
        assert forked(project, run_and_die_after, number).status == -signal.SIGKILL, (number, name)
    assert_all_published_once(store, project, steps, files_stay=read_only)


@pytest.mark.parametrize("lost", ["request_lost", "answer_lost"])
def test_a_disconnection_at_any_request(store, duckdb_project, pytestconfig, lost):
    project = set_up_in(store, duckdb_project)
    cut = store.relay.cut if lost == "request_lost" else store.relay.cut_at_the_answer
    steps = [(number, name) for number, name in steps_of_a_file(store, project) if name != "commit"]
    assert {name for _, name in steps} == REQUESTS[store.url.partition(":")[0]]
    if pytestconfig.getoption("quick"):
        steps = steps[2::5]
    for number, name in steps:
        deliver_to(store, number)
        with watched_steps(number, before=cut):
            result = project.dqrun("run")
        assert (result.status, store.relay.is_cut) == (2, True), (number, name)
        assert "Nothing is lost" in result.err and "Traceback" not in result.err, result.err
        store.relay.mend()
    assert_all_published_once(store, project, steps)
