"""`script` checks: only a whole set of answers from a program that ended well is a verdict."""

import sys

import pytest
from checks.judged import check, failing_ids, stored
from support.project import rule

RECORDER = """
import csv, io, sys
rows = list(csv.reader(io.TextIOWrapper(sys.stdin.buffer, "utf-8", newline="")))
print(ascii([sys.argv[1:], rows]), file=open("calls.txt", "a"))
for row in rows[1:]:
    print("FAIL" if "bad" in row[-1] else "pass")
"""


def python(code, *arguments, **settings):
    return {"command": [sys.executable, "-c", code, *arguments], **settings}


def test_one_process_a_rule_gets_the_rows_in_scope(project):
    rows = [(3, 'bad, "ä"\nline'), (1, "fine"), (2, None), (4, "")]
    project.table("t", "id integer, name text", rows)
    project.write("recorder.py", RECORDER)
    project.settings(scripts={"judge": {"command": [sys.executable, "recorder.py", "$HOME; *"]}})
    project.rules(
        rule("script", "name", value="judge", null_policy="FAIL"),
        rule("script", value="judge", row_filter="id > 2"),
        rule("script", value="judge", row_filter="id > 9"),
    )
    result = check(project, "--key", "id")

    assert failing_ids(project, result) == {1: [2, 3], 2: [3], 3: []}
    assert result.counts == {1: ("F", 2, 2), 2: ("F", 1, 1), 3: ("P", 0, 0)}
    assert stored(project, result)[2] == [("3", f"3|{rows[0][1]}", "F")]
    assert (project.path / "calls.txt").read_text().splitlines() == [
        ascii([["$HOME; *"], sent])
        for sent in (
            [["name"], ["fine"], [""], [rows[0][1]], [""]],
            [["id", "name"], ["3", rows[0][1]], ["4", ""]],
            [["id", "name"]],
        )
    ]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (python("print('pass\\npass'); raise SystemExit('out of cheese')"), "ended with status 1: out of cheese"),
        (python("print('pass')"), "gave 1 answers for 2 rows"),
        (python("print('pass\\npass\\npass')"), "gave 3 answers for 2 rows"),
        (python("print('pass\\nmaybe')"), "gave 'maybe' as answer 2"),
        (python("import time; time.sleep(600)", timeout_seconds=0.2), "took longer than 0.2 s"),
        ({"command": ["./no_such_program"]}, "cannot be started"),
    ],
    ids=["crash", "too few", "too many", "nonsense", "slow", "missing"],
)
def test_a_faulty_script_is_an_error(duckdb_project, script, words):
    project = duckdb_project
    project.table("t", "id integer", [(1,), (2,)])
    project.settings(scripts={"judge": script})
    project.rules(rule("script", "id", value="judge", type="PASSIVE"))
    result = project.dqrun("check", "test", "main.t")
    assert result.status == 2
    assert f"Rule 1 (rule 1): the script judge {words}" in result.text
    assert project.sql("select count(*) from main_dq.data_quality_rule_summary") == [(0,)]
    assert not [name for name in project.tables("main_dq") if "stage" in name or "answers" in name]


def test_a_script_rule_is_an_error_in_plain_dbt(duckdb_project):
    project = duckdb_project
    project.settings(scripts={"judge": python("print('pass')")})
    project.rules(rule("script", "id", value="judge"))
    project.write("models/test.sql", "{{ dqrun.gate() }} select 1 as id")
    built = project.dbt("build", "--select", "+test")
    assert built.nodes["test"] == "error"
    assert "Rule 1 (rule 1), check_name: a script runs only under the dqrun command" in built.text
    assert "test" not in project.tables("main")
