"""What a command keeps between processes to start sooner never changes what it does."""

import shutil

import pytest
from support.project import finish, rule

from dqrun._warehouse import patches

OWN_CHECK = "{%% macro dq_check_small(column, rule) %%}{{ column }} < %d{%% endmacro %%}"


@pytest.mark.slow
@pytest.mark.skipif(not patches.are_allowed(*patches.TESTED), reason="Without the patches nothing is cached.")
def test_a_changed_macro_and_a_damaged_cache_are_both_noticed(duckdb_project, monkeypatch):
    project = duckdb_project
    project.table("t", "n integer", [(1,), (2,), (3,)])
    project.rules(rule("small", "n"))

    def counts():
        return finish(project.start("check", "test", "main.t", "--json")).counts

    project.write("macros/small.sql", OWN_CHECK % 2)
    assert counts() == {1: ("F", 1, 2)}
    project.write("macros/small.sql", OWN_CHECK % 3)
    assert counts() == {1: ("F", 2, 1)}

    entries = list((project.path / "target" / "dqrun" / "cache").iterdir())
    assert entries
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[: entry.stat().st_size // 2])
    assert counts() == {1: ("F", 2, 1)}

    monkeypatch.setenv("DQRUN_NO_PATCHES", "1")
    shutil.rmtree(entries[0].parent)
    assert counts() == {1: ("F", 2, 1)}
    assert not entries[0].parent.exists()
