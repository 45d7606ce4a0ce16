"""Wrong answers that users of similar tools have reported."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from checks.judged import check, failing_ids, numbers, stored, summary
from support.project import rule

AWKWARD_TEXT = "Joe's \\ {{ 1 + 1 }} %s\nsecond line"


@pytest.mark.thrift
def test_nulls_lists_filters_regexes_and_awkward_names(project):
    project.table(
        "t",
        "id integer, a integer, b integer, letter text, k integer, country text, phone text, yr text, "
        'code text, status text, "Customer Name" text, "Ääkkönen" text, "order" integer',
        [
            (1, 1, 2, "A", 1, "US", "555", "2024", "007", "X", "Joe's", "ä", 1),
            (2, 3, None, None, None, "FR", None, "dddd", "7", "Y", AWKWARD_TEXT, None, 2),
            (3, 0, 1, "NULL", None, "US", None, "20245", "007", "Y", "Ann", "ö", 3),
        ],
    )
    cases = [
        (rule("expression", value="b > a"), [2], 2),
        (rule("in_set", "letter", value="A"), [3], 2),
        (rule("in_set", "letter", value="A", null_policy="FAIL"), [2, 3], 1),
        (rule("unique", "k", null_policy="FAIL"), [2, 3], 1),
        (rule("not_null", "phone", row_filter="country = 'US'"), [3], 1),
        (rule("not_null", "phone", row_filter="country = 'DE'"), [], 0),
        (rule("matches", "yr", value=r"\d{4}"), [2, 3], 1),
        (rule("in_set", "Customer Name", value="Ann"), [1, 2], 1),
        (rule("not_null", "Ääkkönen"), [2], 2),
        (rule("between", "order", max=2), [3], 2),
        (rule("expression", value="status <> 'X'"), [1], 2),
        (rule("expression", value='"Ääkkönen" is not null'), [2], 2),
        (rule("in_set", "code", value="007"), [2], 2),
        (rule("not_in_set", "Customer Name", value="Joe's"), [1], 2),
    ]
    project.rules(*(each for each, _, _ in cases))
    result = check(project, "--key", "id")

    assert failing_ids(project, result) == {n: ids for n, (_, ids, _) in enumerate(cases, 1)}
    assert result.counts == {n: ("F" if ids else "P", passed, len(ids)) for n, (_, ids, passed) in enumerate(cases, 1)}
    assert stored(project, result)[8] == [("1", "Joe's", "F"), ("2", AWKWARD_TEXT, "F")]
    summaries = summary(project, result, "check_value, pass_percent")
    assert summaries[6] == (None, None)
    assert summaries[11][0] == "status <> 'X'"


def test_quarantine_agrees_with_the_summary_and_a_reason_is_stored_unchanged(project):
    project.write("landing/a.csv", "k,country,phone\n1,FR,\n,US,555\n,US,556\n")
    columns = {"k": "integer", "country": "text", "phone": "text"}
    project.settings(feeds={"test": {"files": "landing/*.csv", "columns": columns}})
    project.rules(
        rule("unique", "k", null_policy="FAIL", type="DROP"),
        rule("not_null", "phone", row_filter="country = 'US'", type="DROP"),
        rule("row_count", min=4),
    )
    held = project.dqrun("run", "--json")
    assert held.counts == {1: ("P", 1, 2), 2: ("P", 2, 0), 3: ("F", 0, 1)}

    assert project.dqrun("override", held.batch["batch_id"], "--rule", 3, "--reason", AWKWARD_TEXT).status == 0
    resumed = project.dqrun("resume", held.batch["batch_id"], "--json")
    assert resumed.batch["rows"] == {"received": 3, "published": 1, "quarantined": 2, "rejected": 0}
    assert project.sql("select country from main.test") == [("FR",)]
    quarantined = project.sql("select phone, _dq_failed_rules from main_dq.test_quarantine order by phone")
    assert quarantined == [("555", "1"), ("556", "1")]
    assert project.sql("select reason from main_dq.data_quality_override") == [(AWKWARD_TEXT,)]


def test_empty_tables(project):
    for name in ("t", "other"):
        project.table(name, "id integer, loaded timestamp", [])
    project.rules(
        rule("freshness", "loaded", max="1h"),
        rule("freshness", "loaded", max="1h", group_by="id"),
        rule("same_as", value="main.other"),
        rule("not_null", "id"),
        rule("row_count", value=0),
        rule("sum", "id", value=0),
        rule("distinct_count", "id", value=0),
        *(rule(name, "id", min=0) for name in ("avg", "min", "max", "stddev")),
        rule("aggregate", value="max(id) > 0"),
    )
    passes, fails = ("P", 1, 0), ("F", 0, 1)
    expected = [fails, fails, passes, ("P", 0, 0), passes, passes, passes, *[fails] * 5]
    assert check(project).counts == dict(enumerate(expected, 1))


def test_percentages_are_exact_and_many_failures_are_stored(project):
    project.sql(f"create table main.t as select n from {numbers(1_864_458)}")
    project.rules(
        rule("between", "n", min=3),
        rule("between", "n", min=5, row_filter="n < 100", threshold=95),
        rule("between", "n", min=6, row_filter="n < 100", threshold=95),
        rule("between", "n", min=20_000),
    )
    result = check(project, "--key", "n")
    assert result.counts == {1: ("F", 1_864_455, 3), 2: ("P", 95, 5), 3: ("F", 94, 6), 4: ("F", 1_844_458, 20_000)}
    assert 99.99 < summary(project, result, "pass_percent")[1] < 100
    assert failing_ids(project, result)[4] == list(range(10_000))
    shown = project.dqrun("show", result.batch["batch_id"]).text
    assert "3 of 1,864,458 fail" in shown
    assert not re.search(r"100(\.0+)? ?%", shown)


def test_the_cap_limits_what_is_stored_and_not_the_count(project):
    project.sql(f"create table main.t as select n from {numbers(160)}")
    project.rules(rule("between", "n", min=150), rule("between", "n", min=100))
    result = check(project, "--key", "n", "--vars", "{dq_result_cap: 100}")
    assert summary(project, result, "fail_count, stored_count, is_capped") == {
        1: (150, 100, True),
        2: (100, 100, False),
    }
    assert failing_ids(project, result)[1] == list(range(100))


def test_freshness_ignores_the_session_time_zone(project, monkeypatch):
    monkeypatch.setenv("PGTZ", "Asia/Tokyo")
    tokyo = {"settings": {"TimeZone": "Asia/Tokyo"}} if project.engine == "duckdb" else {}
    output = project.warehouse.output() | tokyo
    project.write_yaml("profiles.yml", {"invoices": {"target": "dev", "outputs": {"dev": output}}})
    loaded = f"{datetime.now(UTC) - timedelta(minutes=30):%Y-%m-%d %H:%M:%S}"
    project.sql(
        f"create table main.t as select cast('{loaded}' as timestamp) as plain, "
        f"cast('{loaded}+00:00' as timestamptz) as zoned"
    )
    project.rules(*(rule("freshness", column, max=age) for age in ("1h", "20m") for column in ("plain", "zoned")))
    assert summary(project, check(project), "verdict, actual_value") == {
        n: (verdict, loaded) for n, verdict in enumerate("PPFF", 1)
    }


def test_blank_optional_columns_work_and_an_unrelated_model_runs_no_query(project):
    project.write("models/unrelated.sql", "select 1 as id")
    project.rules(rule("not_null", "id"))
    built = project.dbt("build", "--select", "unrelated", "--debug")
    assert built.nodes == {"unrelated": "success"}
    assert not [name for name in ("dqrun_ledger", "data_quality_rule") if name in built.text.split("Concurrency")[1]]
    assert check(project, relation="unrelated").counts == {1: ("P", 1, 0)}


def test_decimals_too_wide_for_one_type_are_not_rounded_to_be_compared(project):
    columns = "id integer, whole decimal(38,0), part decimal(38,10)"
    project.table("parent", columns, [(1, "1", "1.1"), (2, "10", "1.2"), (3, "0", "20"), (4, "9" * 38, "0")])
    project.table("t", columns, [(1, "1", "1.4"), (2, "2", "10"), (3, "20", "0"), (4, "0", "1"), (5, "9" * 38, "100")])
    project.rules(
        rule("references", "whole", value="main.parent.part"),
        rule("references", "part", value="main.parent.whole"),
        rule("between", "whole", max="1.5"),
        rule("expression", value="'it''s' = " + (r"'it\'s'" if project.engine == "spark" else r"E'it\'s'")),
    )

    result = check(project, "--key", "id")

    assert failing_ids(project, result) == {1: [1, 2, 5], 2: [1, 5], 3: [2, 3, 5], 4: []}
