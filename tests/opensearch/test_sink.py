"""Results, summaries and statistics, found again in a real OpenSearch."""

from support.project import rule

INDICES = ("batch", "rule-summary", "rule-results", "column-statistics", "group-statistics")


def sink(opensearch, index, **settings):
    return {"url": opensearch.url, "index": index, "timeout_seconds": 120} | settings


def counts(opensearch, prefix):
    return [len(opensearch.find(f"{prefix}-{name}")) for name in INDICES]


def test_documents_are_found_follow_an_override_and_are_harmless_to_resend(project, opensearch):
    prefix = project.engine
    feed = {
        "data_source": "test",
        "files": "landing/*.csv",
        "key": "id",
        "columns": {"id": "integer", "name": "text"},
        "statistics": {"group_by": ["name"]},
    }
    sinks = [sink(opensearch, prefix), sink(opensearch, f"bare{prefix}", values=False)]
    project.settings(feeds={"people": feed}, sinks=sinks)
    project.rules(rule("in_set", "name", value="a"), rule("row_count", min=1))
    # The first value looks like a date, and must not make the field one.
    project.write("landing/a.csv", "id,name\n1,2007-03-04\n2,Zoë Private\n3,007\n4,a\n5,a\n6,a\n7,a\n")

    held = project.dqrun("run", "--json")
    batch_id = held.batch["batch_id"]
    assert (held.status, held.err, counts(opensearch, prefix)) == (1, "", [1, 2, 4, 2, 4])
    failing = opensearch.find(f"{prefix}-rule-results", batch_id=batch_id, pass_fail_override_code="F")
    assert sorted((each["table_row_identifier"], each["data_value"]) for each in failing) == [
        ("1", "2007-03-04"),
        ("2", "Zoë Private"),
        ("3", "007"),
    ]
    [summary] = opensearch.find(f"{prefix}-rule-summary", is_blocking=True)
    assert (summary["fail_count"], summary["pass_percent"], summary["file_name"]) == (3, 57.1428, "a.csv")
    assert opensearch.find(f"{prefix}-column-statistics", column_name="id")[0]["mean_value"] == 4
    assert opensearch.find(f"{prefix}-group-statistics", group_value="a")[0]["row_count"] == 4
    recent = {"query": {"range": {"@timestamp": {"gte": "now-1h", "lte": "now"}}}}
    assert opensearch.ask("POST", f"{prefix}-*/_count", recent)["count"] == 13
    assert counts(opensearch, f"bare{prefix}") == [1, 2, 4, 2, 4]
    assert not any(value in str(opensearch.find(f"bare{prefix}-*")) for value in ("Private", "2007-03-04", "'007'"))

    project.dqrun("override", batch_id, "--rule", 1, "--reason", "agreed")
    assert len(opensearch.find(f"{prefix}-rule-results", pass_fail_override_code="O")) == 3
    project.dqrun("resume", batch_id)
    assert [(each["state"], each["rows_published"]) for each in opensearch.find(f"{prefix}-batch")] == [
        ("PUBLISHED", 7)
    ]

    project.settings(sinks=[each | {"name": each["index"]} for each in sinks])
    assert [each["sent"] for each in project.dqrun("notify", "--json").json["destinations"]] == [1, 1]
    assert counts(opensearch, prefix) == counts(opensearch, f"bare{prefix}") == [1, 2, 4, 2, 4]


def test_refused_documents_are_reported_and_sent_again(duckdb_project, opensearch):
    project = duckdb_project
    opensearch.ask("PUT", "strict-rule-results", {"mappings": {"properties": {"data_value": {"type": "long"}}}})
    project.settings(sinks=[sink(opensearch, "strict")])
    project.rules(rule("in_set", "name", value="a"))
    # Enough rows for several bulk requests.
    project.sql(
        "create table main.things as select n as id, case when n = 1 then 'Private' else cast(n as text) end as name "
        "from generate_series(1, 4000) as numbers (n)"
    )
    checked = project.dqrun("check", "test", "main.things", "--key", "id")
    assert checked.status == 1
    assert "documents: 1 for strict-rule-results (mapper_parsing_exception)" in checked.err
    assert "Private" not in checked.err
    assert project.dqrun("notify").status == 2

    opensearch.ask("DELETE", "strict-rule-results")
    assert project.dqrun("notify").out == "sinks entry 1: 1 sent, 0 pending.\n"
    assert sorted(int(each["table_row_identifier"]) for each in opensearch.find("strict-rule-results")) == [
        *range(1, 4001)
    ]
    assert project.dqrun("notify").out == "sinks entry 1: 0 sent, 0 pending.\n"
