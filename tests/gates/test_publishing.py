"""How an open gate writes its table, and what it keeps of a table model."""

import json
import re
from datetime import date

import pytest
from gates.gating import failure, gate, rows, states
from support.project import rule

NEWER = """select * from main.incoming
{% if dqrun.is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}"""
WITHOUT_MART = ("--exclude", "dqrun.mart")


@pytest.mark.not_on("spark", reason="Spark's plain tables have no MERGE.")
@pytest.mark.slow
def test_append_merge_and_changed_columns_behave_as_in_an_incremental_model(project):
    project.rules(rule("between", "amount", min=0, type="DROP"))
    project.table("incoming", "id integer, amount integer", [(1, 10), (2, 20), (8, -1)])
    project.table("changing", "id integer, amount integer, old integer", [(1, 10, 0)])
    project.table("keys", "id integer, amount integer, _dq_batch_id text", [(1, 10, "feed"), (2, -1, "feed")])
    gate(project, "replaced", "'test'", NEWER)
    gate(project, "appended", "'test', publish='append'", NEWER)
    gate(project, "protected", "'test', publish='append'", NEWER, after="{{ config(full_refresh=false) }}")
    gate(project, "merged", "'test', publish='merge', key=['id']")
    gate(project, "repeated", "'test', publish='merge', key='id'", "select * from main.keys")
    gate(project, "keyless", "'test', publish='merge', key='id'", "select nullif(id, 5) as id, amount from main.keys")
    project.write("models/ungated.sql", "{{ config(materialized='incremental') }}" + NEWER)
    policies = ("ignore", "fail", "append_new_columns", "sync_all_columns")
    for policy in policies:
        config = f"{{{{ config(on_schema_change='{policy}') }}}}"
        gate(project, f"on_{policy}", "'test', publish='append'", "select * from main.changing", after=config)
    for ending in "ab":
        gate(project, "n" * 52 + ending, "'test'", f"select '{ending}' as id, -1 as amount union all select 'c', 1")
    first = project.dbt("build", *WITHOUT_MART)
    assert first.status == 0, first.out
    namesakes = [name for name in project.tables("main_dq") if name.startswith("nnn")]
    assert sorted(project.sql(f"select id from main_dq.{name}") for name in namesakes) == [[("a",)], [("b",)]]
    assert project.sql("select id, _dq_source_batch_id, _dq_failed_rules from main_dq.repeated_quarantine") == [
        (2, "feed", "1")
    ]

    project.table("incoming", "id integer, amount integer", [(2, 21), (3, 30)])
    project.table("changing", "id integer, amount integer, added integer", [(2, 20, 7)])
    project.table("keys", "id integer, amount integer, _dq_batch_id text", [(5, 1, "feed"), (5, 2, "feed")])
    second = project.dbt("run", "--exclude", "package:dqrun")
    failed = {name for name, status in second.nodes.items() if status == "error"}
    assert failed == {"repeated", "keyless", "on_ignore", "on_fail"}, second.out
    assert rows(project, "replaced") == [(2, 21), (3, 30)]
    assert rows(project, "appended") == [(1, 10), (2, 20), (3, 30)]
    assert rows(project, "ungated") == [(1, 10), (2, 20), (8, -1)]
    assert rows(project, "merged") == [(1, 10), (2, 21), (3, 30)]
    assert rows(project, "on_append_new_columns") == [(1, 10, 0, None), (2, 20, None, 7)]
    assert rows(project, "on_sync_all_columns") == [(1, 10, None), (2, 20, 7)]
    assert rows(project, "on_ignore") == rows(project, "on_fail") == [(1, 10, 0)]
    assert 'no longer selects the column "old"' in failure(second, "on_ignore")
    assert 'the key "5" is repeated in 2' in failure(second, "repeated")
    assert "the key is NULL in 2" in failure(second, "keyless")
    assert rows(project, "repeated") == [(1, 10, "feed")]
    assert project.sql(
        "select rows_received, rows_published, rows_quarantined from main_dq.data_quality_batch "
        "where model_name = 'appended' order by started_at"
    ) == [(3, 2, 1), (1, 1, 0)]

    refreshed = project.dbt("build", "--full-refresh", "--select", "+appended", "protected", "on_fail")
    assert refreshed.status == 0, refreshed.out
    assert rows(project, "appended") == [(2, 21), (3, 30)]
    assert rows(project, "protected") == [(1, 10), (2, 20), (3, 30)]
    assert rows(project, "on_fail") == [(2, 20, 7)]
    assert states(project, "appended") == ["PUBLISHED"] * 3
    assert states(project, "on_fail") == ["PUBLISHED", "ERROR", "PUBLISHED"]
    assert project.sql("select id, amount from main_dq.appended_quarantine") == [(8, -1)]


TABLE_PROPERTIES = """
sources:
  - {name: raw, schema: main, tables: [{name: incoming}]}
models:
  - name: invoice
    description: Gated invoices
    config:
      schema: sales
      alias: invoices
      meta: {from_yaml: 1}
      contract: {enforced: true}
      persist_docs: {relation: true, columns: true}
      indexes: [{columns: [amount]}]
      grants: {select: "{{ (['public'] if target.type == 'postgres' else []) | as_native }}"}
    columns:
      - {name: id, data_type: integer, constraints: [{type: primary_key, warn_unsupported: false}]}
      - name: amount
        description: In cents
        data_type: integer
        constraints: [{type: check, expression: amount < 1000, warn_unsupported: false}]
        data_tests: [not_null]
unit_tests:
  - name: takes_all_rows_at_first
    model: newer
    given: [{input: "source('raw', 'incoming')", rows: [{id: 1}, {id: 9}]}]
    expect: {rows: [{id: 1}, {id: 9}]}
"""
HOOKS = """{{ config(
    meta={'before': 1},
    pre_hook=[
        {"sql": "insert into main.hooks values (1, 0)", "transaction": false},
        {"sql": "insert into main.hooks values (2, 0)"},
    ],
    post_hook=[
        {"sql": "insert into main.hooks select 3, count(*) from {{ this }}"},
        {"sql": "insert into main.hooks select 4, count(*) from {{ this }}", "transaction": false},
    ],
) }}"""


@pytest.mark.not_on("spark", reason="Spark's plain tables have no MERGE.")
def test_a_gated_model_keeps_what_a_table_has(project):
    project.rules(rule("between", "amount", min=0))
    project.table("incoming", "id integer, amount integer", [(1, 10)])
    project.table("hooks", "place integer, seen integer", [])
    project.write("models/properties.yml", TABLE_PROPERTIES)
    source = "{{ source('raw', 'incoming') }}"
    repeats_a_key = f"select amount, least(id, 2) as id from {source}"
    gate(project, "invoice", "'test'", repeats_a_key, HOOKS, "{{ config(meta={'after': 1}) }}")
    fails_at_three = (
        "{{ config(indexes=[{'columns': ['id'], 'unique': true}], "
        "pre_hook={'sql': 'select 1', 'transaction': false}, "
        "post_hook=\"select cast(case when count(*) = 3 then 'three' end as integer) from {{ this }}\") }}"
    )
    select = NEWER.replace("main.incoming", source) + " -- a comment"
    for name, publish in {"merged": "merge", "newer": "append", "replaced": "replace"}.items():
        gate(project, name, f"'test', publish='{publish}', key='id'", select, after=fails_at_three)

    first = project.dbt("build", *WITHOUT_MART)
    assert first.status == 0, first.out
    assert first.nodes["not_null_invoice_amount"] in ("pass", "success")
    assert re.search("(PASS|Passed) .*takes_all_rows_at_first", first.out)
    assert "Constraint types" not in first.out
    project.sql("insert into main.incoming values (2, 20)")
    second = project.dbt("run", "--exclude", "package:dqrun")
    assert second.status == 0, second.out
    assert rows(project, "main_sales.invoices") == rows(project, "merged") == [(1, 10), (2, 20)]
    assert project.tables("main_sales") == ["invoices"]
    assert rows(project, "hooks") == [(1, 0), (1, 0), (2, 0), (2, 0), (3, 1), (3, 2), (4, 1), (4, 2)]
    nodes = json.loads((project.path / "target" / "manifest.json").read_text())["nodes"]
    assert set(nodes["model.invoices.invoice"]["config"]["meta"]) == {"from_yaml", "before", "dqrun", "after"}
    if project.engine == "postgres":
        assert project.sql(
            "select obj_description(oid), col_description(oid, 2), has_table_privilege('public', oid, 'select'), "
            "(select count(*) from pg_indexes where indexdef like '%invoices USING btree (amount)') "
            "from pg_class where relname = 'invoices'"
        ) == [("Gated invoices", "In cents", True, 1)]
    else:
        assert project.sql(
            "select t.comment, c.comment, (select count(*) from duckdb_indexes() where table_name = 'invoices') "
            "from duckdb_tables() as t join duckdb_columns() as c using (table_oid) "
            "where t.table_name = 'invoices' and column_name = 'amount'"
        ) == [("Gated invoices", "In cents", 1)]

    # The rules pass, and then a constraint or a post-hook fails.
    project.sql("insert into main.incoming values (3, 5000)")
    failed = project.dbt("run", "--exclude", "package:dqrun")
    assert list(failed.nodes.values()) == ["error"] * 4
    assert rows(project, "main_sales.invoices") == [(1, 10), (2, 20)]
    published_before_the_hook = [(3, 5000)] if project.dbt_program else []  # dbt 2 has no transaction around both.
    for table in ("merged", "newer", "replaced"):
        assert rows(project, table) == [(1, 10), (2, 20), *published_before_the_hook], table
    assert states(project, "invoice") == ["PUBLISHED", "PUBLISHED", "RUNNING"]


@pytest.mark.slow
def test_rows_that_an_index_refuses_leave_the_table_and_its_columns(duckdb_project):
    project = duckdb_project
    project.rules(rule("not_null", "id"))
    config = (
        "{{ config(on_schema_change='sync_all_columns', indexes=[{'columns': ['v'], 'unique': true}], "
        "sql_header='set variable one = 1;') }}"
    )
    modes = {"replaced": "replace", "appended": "append", "merged": "merge"}
    for select in ("getvariable('one') as id, 1 as v, 'kept' as old", "1 as id, 2 as v union all select 2, 2"):
        for name, mode in modes.items():
            gate(project, name, f"'test', key='id', publish='{mode}'", f"select {select}", after=config)
        built = project.dbt("build", *WITHOUT_MART)

    for name in modes:
        assert "uplicate" in failure(built, name)
        assert rows(project, name) == [(1, 1, "kept")]


FOREIGN_KEY = """
models:
  - name: customer
    config: {contract: {enforced: true}}
    columns: [{name: id, data_type: integer, constraints: [{type: primary_key, warn_unsupported: false}]}]
  - name: sale
    config: {materialized: table, contract: {enforced: true}}
    columns: [{name: id, data_type: integer, constraints: [{type: foreign_key, to: ref('customer'), to_columns: [id]}]}]
"""


@pytest.mark.not_on("dbt2", reason="dbt 2 cannot build a DuckDB table that has a foreign key.")
@pytest.mark.slow
def test_a_gate_that_a_foreign_key_points_at_is_rebuilt(duckdb_project):
    project = duckdb_project
    project.rules(rule("not_null", "id"))
    project.write("models/properties.yml", FOREIGN_KEY)
    project.write("models/sale.sql", "select id from {{ ref('customer') }}")
    gate(project, "customer", "'test'")
    for number in (1, 2):
        project.table("incoming", "id integer", [(number,)])
        built = project.dbt("build", "--select", "+sale")
        assert built.status == 0, built.out
        assert project.sql("select id from main.sale") == [(number,)]


@pytest.mark.slow
def test_append_refuses_a_value_that_the_table_would_change(project):
    project.rules(rule("not_null", "id"))
    columns = {
        "amount": ("1", "cast(2 as bigint)", "0.4"),
        "day": ("date '2024-01-01'", "timestamp '2024-01-02 00:00:00'", "timestamp '2024-01-03 12:00:00'"),
    }

    for build in range(3):
        for name, values in columns.items():
            gate(project, name, "'test', publish='append'", f"select {build} as id, {values[build]} as {name}")
        built = project.dbt("build", "--select", *(f"+{name}" for name in columns))

    for name in columns:
        assert "would change values after they were checked" in failure(built, name)
    assert rows(project, "amount") == [(0, 1), (1, 2)]
    assert rows(project, "day") == [(0, date(2024, 1, 1)), (1, date(2024, 1, 2))]


def test_a_join_that_multiplies_rows_publishes_nothing(duckdb_project):
    project = duckdb_project
    joins_twice = "{{ dqrun._test(rule, condition='true', joins=['(values (1), (2)) as twice (copy) on true']) }}"
    project.write("macros/twice.sql", "{% macro dq_check_twice(column, rule) %}" + joins_twice + "{% endmacro %}")
    project.rules(rule("twice", "id", type="DROP"))
    gate(project, "doubled", "'test'", "select 1 as id")

    built = project.dbt("build", "--select", "+doubled")

    assert "The rules gave 2 rows for the 1 received" in failure(built, "doubled")
    assert (states(project, "doubled"), "doubled" in project.tables("main")) == (["ERROR"], False)
