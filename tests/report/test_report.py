"""What `dqrun report` puts in the file. How it looks and behaves is in tests/browser."""

import json
import shutil
from html import unescape

import pytest
from feeds.orders import deliver, only_batch_of, set_up
from report.ledgers import (
    FILE_NAME,
    MARKUP,
    PERSONAL,
    REASON,
    RULE_NAME,
    VALUE,
    data_of,
    fill_year,
    run_anomalies,
    run_payments,
)
from support.project import rule

from dqrun._report import limits


def written(project, *arguments):
    result = project.dqrun("report", "--output", "out/report.html", "--json", *arguments)
    assert result.status == 0, result.text
    html = (project.path / "out/report.html").read_text(encoding="utf-8")
    return result.json, html, data_of(html)


def test_real_batches_with_and_without_values(project):
    published, held, unusable = run_payments(project)

    summary, html, data = written(project)
    assert (summary["data_sources"], summary["batches"], summary["held"]) == (1, 3, 2)
    (source,) = data["sources"]
    assert [(b["batch_id"], b["file_name"], b["received"], b["published"]) for b in source["batches"][:2]] == [
        (published, "1.csv", 2, 2),
        (held, FILE_NAME, 5, 0),
    ]
    assert [(data["rules"][str(at)]["name"], *result) for at, *result in source["batches"][1]["results"]] == [
        ("Readable", "P", 3, 2),
        (RULE_NAME, "B", 1, 2),
        ("No huge amount", "O", 0, 1),
    ]
    assert [(o["batch_id"], o["rule_id"], o["reason"]) for o in source["overrides"]] == [(held, 2, REASON)]
    detail = data["details"][held]
    assert detail["failing"] == {"POST_STAGE 1": [["ana@private", "Secretland"], ["b@x", VALUE]]}
    assert detail["measures"]["POST_STAGE 2"]["actual"] == "98765.43"
    assert [(r["line"], r["column"], r["text"]) for r in detail["rejected"]] == [
        (4, "amount", "c@x,NL,private-amount,"),
        (5, "amount", "d@x,NL," + "0" * 293 + "…"),
    ]
    assert [(c["name"], c["present"], c["max"]) for c in detail["columns"]][2:4] == [
        ("amount", 3, "98765.43"),
        ("note", 0, None),
    ]
    assert [(group["value"], group["rows"]) for group in detail["groups"]] == [(VALUE, 1), ("NL", 1), ("Secretland", 1)]
    for command in (f"override {held} --rule 1 --reason WHY", f"resume {held}", f"abandon {unusable} --reason WHY"):
        assert f"<code>dqrun {command}</code>" in html
    assert f"dqrun resume {unusable}" not in html
    for text in (MARKUP, RULE_NAME, VALUE):
        assert text not in html and text in unescape(html)
    assert [text for text in PERSONAL if text not in json.dumps(data)] == []

    summary, html, bare = written(project, "payments", "--no-values")
    assert [text for text in PERSONAL if text in html + json.dumps(bare)] == []
    assert [b["results"] for b in bare["sources"][0]["batches"]] == [b["results"] for b in source["batches"]]
    assert [(r["line"], r["column"]) for r in bare["details"][held]["rejected"]] == [(4, "amount"), (5, "amount")]
    assert "may be personal" in summary["left_out"][0]


@pytest.mark.slow
def test_a_band_is_left_out_with_the_values_unless_it_is_of_rows(duckdb_project):
    *_, doubled = run_anomalies(duckdb_project)
    rows = {"POST_STAGE 1": {"measure": "row_count", "amount": 100, "low": 48, "high": 52}}
    total = {
        "measure": "sum",
        "amount": 98765,
        "low": pytest.approx(49.01, abs=0.01),
        "high": pytest.approx(51.01, abs=0.01),
    }
    assert written(duckdb_project)[2]["bands"][doubled] == rows | {"POST_STAGE 2": total}
    _, html, bare = written(duckdb_project, "--no-values")
    assert (bare["bands"][doubled], "98765" in html + json.dumps(bare)) == (rows, False)


def test_no_ledger_bad_arguments_and_a_failed_check(duckdb_project):
    project = duckdb_project
    summary, html, data = written(project)
    assert (summary["batches"], data["sources"], project.tables("main_dq")) == (0, [], [])
    assert "No batches yet" in html

    project.write("folder.html/file", "")
    for arguments, remedy in (
        (["--output", "warehouse.duckdb"], "ends in .html"),
        (["--output", "folder.html"], "Cannot write"),
        (["Nowhere"], 'The data source "Nowhere" has no batches'),
    ):
        refused = project.dqrun("report", *arguments)
        assert (refused.status, remedy in refused.err) == (2, True), refused.text

    project.rules(rule("not_null", "id", name="Has an id"))
    project.table("people", "id integer", [(1,), (None,)])
    assert project.dqrun("check", "test", "main.people").status == 1
    project.sql("update main_dq.dqrun_ledger_batch set started_at = started_at - interval 800 day")
    _, html, _ = written(project)
    assert "something needs a look" in html and "Has an id" in html and "1 of 2 fail" in html


@pytest.mark.slow
def test_a_file_that_errs_and_a_folder_that_is_gone_are_not_hidden_by_a_later_batch(duckdb_project):
    project = set_up(
        duckdb_project, [rule("expression", value="cast(case when id = 1 then 'x' else '1' end as int) = 1")]
    )
    deliver(project, "1.csv", "1,1")
    deliver(project, "2.csv", "2,2")
    assert [batch["state"] for batch in project.dqrun("run", "--json").json["batches"]] == ["ERROR", "PUBLISHED"]
    _, html, _ = written(project, "--target", "dev")
    assert "something needs a look</h1>" in html and ">1.csv</a>" in html and "WHY --target dev</code>" in html

    project.dqrun("abandon", only_batch_of(project, "1.csv")[0], "--reason", "unreadable")
    shutil.rmtree(project.path / "landing")
    _, html, _ = written(project)
    assert "something needs a look</h1>" in html and "cannot read its landing folder" in html


@pytest.mark.slow
def test_a_dbt_gate_whose_override_is_older_than_the_report(duckdb_project):
    project = duckdb_project
    project.rules(rule("between", "id", min=0))
    project.write("models/people.sql", "{{ dqrun.gate(data_source='test', key='id') }} select -1 as id")
    assert project.dbt("build", "--select", "+people").nodes["people"] == "error"
    _, html, data = written(project)
    (held,) = data["details"]
    assert "<code>dbt build --select people+</code>" in html

    assert project.dqrun("override", held, "--rule", 1, "--reason", "agreed").status == 0
    assert project.dbt("build", "--select", "people").status == 0
    project.sql(f"update main_dq.dqrun_ledger_batch set started_at = date '2020-01-01' where batch_id = '{held}'")
    _, html, data = written(project)
    (source,) = data["sources"]
    assert [(batch["state"], batch["results"][0][1]) for batch in source["batches"]] == [("PUBLISHED", "O")]
    assert [(each["batch_id"], each["reason"]) for each in source["overrides"]] == [(held, "agreed")]
    assert ">Nothing is held</h1>" in html


@pytest.mark.slow
def test_a_year_of_twenty_feeds_is_under_5_mb(duckdb_project):
    fill_year(duckdb_project)
    summary, html, data = written(duckdb_project)
    assert (duckdb_project.path / "out/report.html").stat().st_size == summary["bytes"] < 5_000_000
    batches = [batch for source in data["sources"] for batch in source["batches"]]
    assert [len(source["batches"]) for source in data["sources"]] == [365] * 20
    assert sum(len(source["overrides"]) for source in data["sources"]) == 364 * 20
    results = [result for batch in batches for result in batch["results"]]
    stored = duckdb_project.sql("select count(*), sum(fail_count) from main_dq.data_quality_rule_summary")
    assert [(len(results), sum(result[3] for result in results))] == stored
    for source in data["sources"]:
        assert all(batch["batch_id"] in data["details"] for batch in source["batches"][-5:])
    assert f"statistics of {7300 - len(data['details']):,} older batches" in html


@pytest.mark.slow
def test_what_does_not_fit_is_counted_and_held_batches_stay(duckdb_project, monkeypatch):
    fill_year(duckdb_project, feeds=3, days=200, rules=5)
    duckdb_project.sql(
        "update main_dq.dqrun_ledger_batch set state = 'HELD_POST_STAGE', progress = 'CHECKED' "
        "where started_at = (select min(started_at) from main_dq.dqrun_ledger_batch)"
    )
    summary, _, data = written(duckdb_project, "--days", 10)
    assert (summary["batches"], summary["held"]) == (31, 4)
    assert sum(source["older"] for source in data["sources"]) == 569
    assert summary["left_out"][0].endswith(": 569.")

    monkeypatch.setattr(limits, "CARDS", 2)
    monkeypatch.setattr(limits, "BYTES", 100_000)
    summary, html, data = written(duckdb_project)
    assert summary["bytes"] <= 100_000 and 4 < summary["batches"] < 600
    assert f"to stay under 5 MB: {600 - summary['batches']}." in html and "And 2 more." in html
    assert sum(batch["is_open"] for source in data["sources"] for batch in source["batches"]) == 4
