"""Users' text in the CLI's output. Windows is emulated, by its encoding for a pipe and by the flag for its quoting."""

import re
import subprocess

import pytest
from support.project import finish, rule

from dqrun import _shell

FORGED = "\x1b[2J\nforged"
FEED = {"data_source": "test", "files": "landing/*", "key": "id", "columns": {"id": "integer", "city": "text"}}


def test_no_name_moves_the_cursor_or_starts_a_line(duckdb_project):
    project = duckdb_project
    project.settings(feeds={"cities": FEED})
    project.rules(rule("in_set", "city", value="Oslo", name=f"Known{FORGED}"))
    project.write(f"landing/a{FORGED}.csv", "id,city\n1,x\x1b[2J\n")
    held = project.dqrun("run")
    [batch] = re.findall(r"dqrun resume (\w+)", held.out)
    for result in (
        held,
        project.dqrun("status"),
        project.dqrun("rules"),
        project.dqrun("rules", "--sql"),
        project.dqrun("export", batch, "--output", f"b{FORGED}.csv"),
        project.dqrun("override", batch, "--rule", 1, "--reason", FORGED, "--by", FORGED),
        project.dqrun("suggest", f"missing{FORGED}.csv"),
        project.dqrun("lint", FORGED),
    ):
        assert "forged" in result.text and not re.search(r"\x1b|(?m:^\s*forged)", result.text), result.text


@pytest.mark.parametrize(
    "environment", [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}]
)
@pytest.mark.slow
def test_an_encoding_that_lacks_a_letter_loses_nothing_else(duckdb_project, monkeypatch, environment):
    project = duckdb_project
    project.settings(feeds={"cities": FEED})
    project.rules(rule("in_set", "city", value="Oslo", name="Łęka"))
    project.write("landing/Łuk.csv", "id,city\n1,Łeba\n")
    monkeypatch.delenv("PYTEST_CURRENT_TEST")  # With it, dbt raises where it would only note an odd argument.
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    held = finish(project.start("run"))
    assert (held.status, held.err) == (1, ""), held.text
    assert r"\u0141eba" in held.out and r"\u0141\u0119ka" in held.out
    [batch] = re.findall(r"dqrun resume (\w+)", held.out)
    assert finish(project.start("abandon", batch, "--reason", "Łeba")).status == 0
    assert project.sql("select reason from main_dq.data_quality_batch") == [("Łeba",)]


def test_commands_are_quoted_for_every_shell(monkeypatch):
    shared = ["plain.csv", "my file.csv", "it's", "a|b", r"C:\My data\x", "@a,b", "a&b"]
    others = ["$(id).csv", "100%", 'a"b', "C:\\data\\", "`id`!", "$a&b"]
    line = _shell.command_line(["printf", r"%s\n", *shared, *others])
    assert subprocess.check_output(["sh", "-c", line], text=True).splitlines() == shared + others
    spelled = r"""plain.csv "my file.csv" "it's" "a|b" "C:\My data\x" "@a,b" "a&b" """.strip()
    assert _shell.command_line(shared) == spelled
    monkeypatch.setattr(_shell, "_IS_WINDOWS", True)
    assert _shell.command_line(shared) == spelled
    assert _shell.command_line(others) == """'$(id).csv' "100%" 'a"b' "C:\\data/" '`id`!' TYPE_THE_NAME"""
