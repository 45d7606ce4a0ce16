"""`rules` puts the rules into words and SQL."""

from support.project import REPOSITORY, rule

import dqrun

ARGUMENTS = {
    "between": {"min": 1},
    "strictly_between": {"max": 9},
    "format": {"value": "email"},
    "is_type": {"value": "integer"},
    "is_date": {},
    "expression": {"value": "id > 1"},
    "aggregate": {"value": "count(*) > 1"},
    "anomaly": {"value": "sum"},
    "schema_change": {},
    "references": {"value": "parent.id"},
    "same_as": {"value": "parent"},
    "has_columns": {"value": "id"},
    "script": {"value": "judge"},
    "freshness": {"max": "36h"},
    "file_name": {"value": "a.*", "step": "PRE_STAGE"},
    **{name: {"step": "PRE_STAGE"} for name in ("layout", "new_file")},
    **{name: {} for name in ("not_null", "not_blank", "any_present", "unique")},
    **{
        name: {"max": 3}
        for name in ("fuzzy_unique", "zscore", "robust_zscore", "row_count_change", "row_count_anomaly")
    },
}


def test_the_example_in_words(duckdb_project):
    result = duckdb_project.use_example().dqrun("rules", "invoice")
    assert result.status == 0
    assert result.out.splitlines()[0] == "Data source Invoice, feed invoice"
    assert result.out.splitlines()[7:10] + result.out.splitlines()[13:] == [
        "  3. Date in period (GATING, POST_STAGE)",
        "     InvoiceDate must be between control.MinInvoiceDate and control.MaxInvoiceDate; a NULL fails.",
        "     It holds the batch on any failure.",
        "  5. Store present (PASSIVE, POST_STAGE)",
        "     StoreID must not be NULL.",
        "     It only records, and is marked as failed when fewer than 90% pass.",
    ]
    (place,) = dqrun.rules("invoice", project_dir=duckdb_project.path).places
    assert (place.kind, place.rules[4].says, place.rules[4].sql) == ("feed", "StoreID must not be NULL", None)
    assert place.rules[4].rule_description == "Most invoices name their store"


def test_every_check_is_described_without_a_table(duckdb_project):
    names = sorted(path.stem for path in (REPOSITORY / "macros" / "checks").glob("*/*.sql"))
    duckdb_project.settings(scripts={"judge": {"command": ["true"]}})
    duckdb_project.rules(*(rule(name, "id", **ARGUMENTS.get(name, {"value": 1})) for name in names))
    result = duckdb_project.dqrun("rules", "--sql", "--json", "--vars", "{dq_checked_sources: test}")
    assert [fault["message"].count("only a feed has a PRE_STAGE") for fault in result.json["faults"]] == [1, 1, 1]
    (place,) = result.json["places"]
    assert [each["check_name"] for each in place["rules"]] == names
    for each in place["rules"]:
        assert "must" in each["says"] and "{" not in each["says"] and "None" not in each["says"], each
        assert bool(each["sql"]) == (each["step"] == "POST_STAGE"), each


def test_the_printed_sql_finds_the_failures(project):
    project.settings(feeds={"test": {"columns": {"id": "integer", "kind": "text"}}})
    project.table("test", "id integer, kind text", [(1, "a"), (1, "b"), (7, "Joe's")])
    project.rules(
        rule("in_set", "kind", value="a|Joe's", name="two\nlines", type="DROP"),
        rule("unique", "id", row_filter="kind <> 'x'"),
        rule("sum", "id", max=8),
    )
    statements = project.dqrun("rules", "--sql").out.split(";\n")[:-1]
    assert [sorted(project.sql(statement)) for statement in statements] == [
        [(1, "b", 1)],
        [(1, "a", 1), (1, "b", 1)],
        [(None, "9", 1)],
    ]
