"""The shape that docs/architecture.md describes."""

import ast
import copy
import re

from feeds.orders import accept, deliver, published, set_up
from support.project import EXECUTE_COLUMNS, LATER_COLUMNS, POLICY_COLUMNS, REPOSITORY, RULE_COLUMNS

from dqrun._warehouse.warehouse import Warehouse

DOOR = REPOSITORY / "dqrun" / "_ledger" / "macros.py"
JINJA = [*REPOSITORY.glob("macros/**/*.sql"), *REPOSITORY.glob("models/**/*.sql")]


def macros_in(paths):
    return {name for path in paths for name in re.findall(r"{%-? macro (\w+)", path.read_text(encoding="utf-8"))}


def nodes_of(path, kind):
    return [node for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))) if isinstance(node, kind)]


def test_one_file_names_macros_and_they_are_the_entry_points():
    entry_points = {name for name in macros_in(REPOSITORY.glob("macros/api/runner/*.sql")) if name.startswith("_api_")}
    named, callers = {}, set()
    for path in REPOSITORY.glob("dqrun/**/*.py"):
        texts = {node.value for node in nodes_of(path, ast.Constant) if isinstance(node.value, str)}
        named[path] = {text for text in texts if text.startswith("_api_")}
        if any(node.attr in ("call", "execute_macro") for node in nodes_of(path, ast.Attribute)):
            callers.add(path)
    assert {path: names for path, names in named.items() if names} == {DOOR: entry_points}
    assert set(re.findall(r'_(?:call|batch|job)\(\s*"(\w+)"', DOOR.read_text())) == entry_points
    assert {path for path in callers if path.parent.name != "_warehouse"} == {DOOR}


def test_every_private_macro_is_called():
    text = "\n".join(path.read_text(encoding="utf-8") for path in [*JINJA, DOOR])
    uses = re.findall(r"(?:dqrun\.|\")(_\w+)", text)
    found_by_name = ("_about_", "_data_quality_", "_bound_macros")
    private = {name for name in macros_in(JINJA) if name.startswith("_") and not name.startswith(found_by_name)}
    assert sorted(private - set(uses)) == []


def test_jinja_lines_are_within_120_characters():
    long_lines = [
        f"{path.relative_to(REPOSITORY)}:{number}"
        for path in JINJA
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if len(line) > 120
    ]
    assert long_lines == []


def test_entry_points_change_no_argument(duckdb_project, monkeypatch):
    project, call, changed, called = set_up(duckdb_project), Warehouse.call, [], set()

    def watched(warehouse, macro, /, **arguments):
        before = copy.deepcopy(arguments)
        result = call(warehouse, macro, **arguments)
        called.add(macro)
        changed.extend([macro] if arguments != before else [])
        return result

    monkeypatch.setattr(Warehouse, "call", watched)
    deliver(project, "1.csv", "1,-1", "2,")
    batch_id = accept(project, project.dqrun("run", "--json").batch)
    for command in (["export", batch_id], ["resume", batch_id], ["lint"], ["rules"], ["suggest", "orders"]):
        assert project.dqrun(*command).status == 0
    assert project.dqrun("check", "orders", "orders").status == 1
    assert published(project) == [(1, -1)]
    assert {"_api_judge_rows", "_api_publish", "_api_export", "_api_begin_check"} <= called
    assert changed == []


def test_macros_read_only_keys_that_a_stage_of_a_rule_gives():
    """Jinja would read a misspelt key as false."""
    text = {path: path.read_text(encoding="utf-8") for path in JINJA}
    stages = "".join(text[path] for path in JINJA if path.parent.name in ("rules", "checks", "evaluate", "dbt_tests"))
    given = {*re.findall(r"\b(\w+)=", stages), *re.findall(r"'(\w+)':", stages), *RULE_COLUMNS, *EXECUTE_COLUMNS}
    read = set(re.findall(r"\brule(?:\.about|\.test)?(?:\.|\[')(\w+)\b(?!\()", "".join(text.values())))
    assert len(read) > 40
    assert sorted(read - given - {*LATER_COLUMNS, *POLICY_COLUMNS}) == []
