"""Users' text in dbt's log. Windows is emulated: by its environment variable, and by its encoding for a pipe."""

import re

import pytest
from gates.gating import batches, gate
from support.project import finish, rule


@pytest.mark.slow
def test_values_and_names_stay_text_in_any_encoding(duckdb_project, monkeypatch):
    project = duckdb_project
    project.table("incoming", "id integer, city text", [(1, "Łódź\x1b[2J\nforged\u202e")])
    cells = {"value": "Oslo", "name": "Known\x1b[31m\nforged"}
    project.rules(rule("in_set", "city", **cells), rule("in_set", "city", source="soft", type="PASSIVE", **cells))
    gate(project, "closed", "'test', key='id'")
    gate(project, "warned", "'soft', key='id'")

    built = project.dbt("build", "--target", "dev")
    assert built.nodes["closed"] == "error" and built.nodes["warned"] in ("success", "warn"), built.out
    assert r"Rule 2 (Known\u001b[31m\nforged, PASSIVE) failed" in built.out
    assert r"For example: 1: Łódź\u001b[2J\nforged\u202e" in built.out
    assert not re.search(r"\x1b\[(2J|31m)|\u202e|\n\s*forged", built.out)
    arguments = f"batch_id: {batches(project, 'closed')[0][0]}, rule_ids: [1], reason: 'WHY', by: 'YOUR NAME'"
    command = f'dbt run-operation dqrun.override --args "{{{arguments}}}" --target dev'
    assert command in built.out

    status = ("run-operation", "dqrun.status", "--target", "dev")
    monkeypatch.setenv("OS", "Windows_NT")
    # dbt 2 always writes UTF-8.
    assert ("1: Łódź" if project.dbt_program else r"1: \u0141\u00f3d\u017a") in project.dbt(*status).out
    monkeypatch.delenv("OS")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    narrow = finish(project.start(*status, program=("-m", "dbt.cli.main")))
    assert r"1: \u0141\u00f3d\u017a" in narrow.out and command in narrow.out, narrow.text
