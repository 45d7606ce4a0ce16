"""`dqrun export`, and the macros dqrun.flags and dqrun.pivot."""

import pyarrow.parquet
import pytest
from checks.judged import check
from support.project import rule

RULES = [
    rule("length", "name", max=3, name="short"),
    rule("between", "amount", min=0, name="not negative", type="DROP"),
    rule("expression", value="id <> 1", name="not the first", type="PASSIVE"),
]
ANNOTATED = ["1,'=1+1#short,5##not the first", "2,a#b,'-2#not negative"]
FLAGS = "dq_rule_1,dq_rule_2,dq_rule_3"


def exported(project, batch_id, *arguments):
    result = project.dqrun("export", batch_id, "--output", "marked.csv", *arguments)
    assert result.status == 0, result.text
    return (project.path / "marked.csv").read_text().splitlines()


def test_a_feed_batch_while_held_and_once_published(project):
    columns = {"Id": "integer", "Name": "text", "Amount": "integer"}
    project.settings(feeds={"test": {"files": "landing/*.csv", "columns": columns}})
    project.write("landing/a.csv", "Id,Name,Amount\n1,=1+1,5\n2,a#b,-2\n3,,0\n")
    project.rules(*RULES)
    batch_id = project.dqrun("run", "--json").batch["batch_id"]

    assert exported(project, batch_id) == ["Id,Name,Amount", *ANNOTATED]
    assert exported(project, batch_id, "--as", "masked", "--rows", "all", "--mask", "?", "--delimiter", ";") == [
        "Id;Name;Amount",
        "1;?;5##not the first",
        "2;a#b;?",
        "3;;0",
    ]
    project.dqrun("override", batch_id, "--rule", 1, "--reason", "Known")
    assert project.dqrun("resume", batch_id).status == 0
    project.rules(rule("not_null", "id"))
    flags = exported(project, batch_id, "--as", "flags")
    assert flags == [f"Id,Name,Amount,{FLAGS}", "1,'=1+1,5,1,0,1", "2,a#b,-2,0,1,0"]
    project.dqrun("export", batch_id, "--as", "flags", "--output", "exact.parquet")
    assert pyarrow.parquet.read_table(project.path / "exact.parquet")["Name"].to_pylist() == ["=1+1", "a#b"]
    assert not [name for name in project.tables("main_dq") if "stage" in name or "flagged" in name]


@pytest.mark.slow
def test_a_gate_batch_for_as_long_as_its_rows_are_kept(project):
    project.table("t", "id integer, name text, amount integer", [(1, "=1+1", 5), (2, "a#b", -2), (3, None, 0)])
    project.write("models/test.sql", "{{ dqrun.gate(key='id') }} select * from main.t")
    project.rules(*RULES)

    def build(*selection):
        project.dbt("build", *selection)
        return project.sql("select batch_id, state from main_dq.data_quality_batch order by started_at")[-1]

    held, state = build()
    assert state == "HELD_POST_STAGE"
    assert exported(project, held) == ["id,name,amount", *ANNOTATED]

    project.dqrun("override", held, "--rule", 1, "--reason", "Known")
    published, state = build("--select", "test")
    assert state == "PUBLISHED"
    assert exported(project, published, "--rows", "all") == ["id,name,amount", *ANNOTATED, "3,,0"]

    # The same counts as before, but other rows.
    project.table("t", "id integer, name text, amount integer", [(1, "=1+1", 5), (2, "a#b", -2), (3, None, 7)])
    build("--select", "test")
    for batch_id in (held, published):
        refused = project.dqrun("export", batch_id)
        assert refused.status == 2
        assert "no longer kept apart" in refused.text


def test_a_checked_table_until_it_changes(duckdb_project):
    project = duckdb_project
    project.table("t", "id integer, name text, amount integer", [(1, "=1+1", 5), (2, "a#b", -2), (3, None, 0)])
    project.rules(*RULES, rule("row_count", min=1))
    batch_id = check(project, "--key", "id").batch["batch_id"]
    assert exported(project, batch_id) == ["id,name,amount", *ANNOTATED]

    project.sql("update main.t set amount = 2 where id = 2")
    refused = project.dqrun("export", batch_id)
    assert refused.status == 2
    assert "has changed since it was checked (the failures of rule 2)" in refused.text


@pytest.mark.slow
def test_flags_and_pivot_in_models(project):
    project.table("t", 'id integer, "Full Name" text, paid boolean', [(1, "it's", True), (2, None, None)])
    project.rules(
        rule("not_null", "full name"),
        rule("references", "id", value="known.id", row_filter="paid"),
        rule("row_count", value=9),
    )
    project.write("models/people.sql", "select * from main.t")
    project.write("models/known.sql", "select 7 as id")
    project.write("models/pivoted.sql", "{{ dqrun.pivot(ref('people'), keep=['id']) }}")
    project.write("models/racing.sql", "{{ dqrun.flags(ref('people'), 'test') }}")
    project.write("models/flagged.sql", "{{ dqrun.flags(ref('people'), 'test', depends_on=[ref('known')]) }}")
    compiled = project.dbt("compile")
    assert compiled.status == 0, compiled.text
    built = project.dbt("build", "--exclude", "package:dqrun")

    assert [name for name, status in built.nodes.items() if status != "success"] == ["racing"], built.text
    assert "Add depends_on=['known'] to dqrun.flags() in racing" in built.text
    assert project.sql("select * from main.flagged order by id") == [(1, "it's", True, 0, 1), (2, None, None, 1, 0)]
    assert project.sql("select * from main.pivoted order by id, data_name") == [
        (1, "Full Name", "it's"),
        (1, "paid", "true"),
        (2, "Full Name", None),
        (2, "paid", None),
    ]
