"""The files that have tripped similar tools, from landing to the warehouse, with the same values on each engine."""

import glob

import pytest
from files.reported_files import CASES, COLUMNS
from support.project import rule


@pytest.mark.not_on("spark", reason="It is about reading files, and takes a run for each.")
@pytest.mark.slow
def test_each_file_gives_its_known_answer(project):
    feeds = {}
    for number, case in enumerate(CASES):
        path = project.write(f"landing/{number}/{case.file_name}", case.content)
        for name, content in case.neighbours.items():
            (path.parent / name).write_bytes(content)
        pattern = f"landing/{number}/{glob.escape(case.file_name)}"
        feeds[f"case_{number}"] = {"data_source": "test", "files": pattern, "columns": COLUMNS, "format": case.format}
    project.settings(feeds=feeds)
    project.rules(rule("layout", step="PRE_STAGE", threshold=50))

    result = project.dqrun("run", "--json")
    assert (result.status, result.json["errors"]) == (1, [])
    tables = project.tables("main")
    for case, batch in zip(CASES, result.json["batches"], strict=True):
        if case.fault:
            assert (batch["state"], batch["feed_name"] in tables) == ("HELD_PRE_STAGE", False), case.name
            assert [phrase for phrase in case.fault if phrase not in batch["reason"]] == [], case.name
            continue
        counts = {"received": case.received, "published": len(case.rows), "rejected": len(case.rejects)}
        assert batch["rows"] == counts | {"quarantined": 0}, case.name
        assert project.sql(f"select a, b, c, _dq_line from main.{batch['feed_name']} order by 4") == case.rows, (
            case.name
        )
        assert [(each["line"], each["column"], each["value"]) for each in batch["rejected_records"]] == case.rejects
