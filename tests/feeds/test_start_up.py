"""What a command keeps between processes to start sooner never changes what it does."""

from support.project import finish, rule

OWN_CHECK = "{%% macro dq_check_small(column, rule) %%}{{ column }} < %d{%% endmacro %%}"


def test_a_changed_macro_and_a_damaged_cache_are_both_noticed(duckdb_project):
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
