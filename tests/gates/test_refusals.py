"""What a gate cannot honour is an error with a remedy, and publishes nothing."""

import pytest
from gates.gating import failure, gate, rows, states
from support.project import rule


def config(arguments):
    return {"after": f"{{{{ config({arguments}) }}}}"}


def test_mistakes_in_a_gated_model(duckdb_project):
    project = duckdb_project
    project.table("incoming", "id integer, amount integer", [(1, 5)])
    project.rules(
        rule("not_null", "id"),
        rule("references", "id", value="customer.id", source="linked"),
        rule("not_null", "misspelt", source="wrong_column"),
        rule("not_null", "id", source="inactive", status="I"),
        rule("not_null", "id", source="dropping", type="DROP"),
    )
    project.write("models/customer.sql", "select 1 as id")
    project.write("models/two_rows.sql", "select 1 as n union all select 2")
    project.write("models/fleeting.sql", "{{ config(materialized='ephemeral') }} select 1 as n")
    project.write("macros/newer.sql", "{% macro newer() %}{{ 'where false' if is_incremental() }}{% endmacro %}")
    microbatch = "incremental_strategy='microbatch', event_time='seen', begin='2024-01-01', batch_size='day'"
    project.write("models/bare.sql", f"{{{{ config(materialized='dq_gate', {microbatch}) }}}} select 1 as id")
    dbts_own = "select * from main.incoming {% if is_incremental() %} where false {% endif %}"
    mistakes = {
        "switched_off": (config("materialized='table'"), "would switch the gate off"),
        "was_incremental": ({"before": "{{ config(materialized='incremental') }}"}, "always builds a table"),
        "with_unique_key": (config("unique_key='id'"), "sets unique_key, which a gate cannot honour"),
        "deleting_hook": (config("pre_hook='delete from {{ this }}'"), "pre-hook that changes its own rows"),
        "twice": ({"after": "{{ dqrun.gate('linked') }}"}, "calls dqrun.gate() twice"),
        "dbts_own": ({"select": dbts_own}, "Call dqrun.is_incremental() instead"),
        "dbts_own_nested": ({"select": "select * from main.incoming {{ newer() }}"}, "Call dqrun.is_incremental()"),
        "dbts_own_late": ({"select": dbts_own.replace("if is_", "if execute and is_")}, "Call dqrun.is_incremental()"),
        "reserved": ({"select": "select 1 as id, null as _dq_failed_rules"}, "_dq_ are reserved"),
        "unknown_key": ({"arguments": "'test', key='number'"}, 'key names the column "number"'),
        "no_rules": ({"arguments": ""}, '"no_rules" has no active rule'),
        "inactive": ({"arguments": ""}, '"inactive" has no active rule'),
        "wrong_column": ({"arguments": ""}, 'has no column "misspelt"'),
        "racing": ({"arguments": "'linked'"}, "Add depends_on=['customer']"),
        "racing_control": ({"arguments": "'test', control='main.customer'"}, "Write control=ref('customer')"),
        "long_control": ({"arguments": "'test', control=ref('two_rows')"}, "has more than one row"),
        "ephemeral_control": ({"arguments": "'test', control=ref('fleeting')"}, "is ephemeral"),
        "all_dropped": ({"arguments": "'dropping'", "select": "select null::int as id"}, "cannot be overridden"),
    }
    for name, (parts, _) in mistakes.items():
        gate(project, name, **{"arguments": "'test'"} | parts)
    gate(project, "by_ref", "'linked', depends_on=[ref('customer')]", before="{{ config(materialized='table') }}")
    gate(project, "by_name", "'linked', depends_on=['customer'], statistics=true")

    built = project.dbt("build", "--threads", "1", "--exclude", "dqrun.mart")
    assert {name for name, status in built.nodes.items() if status != "success"} == {*mistakes, "bare"}, built.out
    for name, (_, remedy) in mistakes.items():
        assert remedy in failure(built, name)
    assert "microbatch, which a gate cannot honour" in failure(built, "bare")
    assert not set(mistakes) & set(project.tables("main"))
    assert rows(project, "by_ref") == rows(project, "by_name") == [(1, 5)]
    assert project.sql("select column_name from main_dq.data_quality_column_statistics order by 1") == [
        ("amount",),
        ("id",),
    ]


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [("publish='upsert'", "Use 'replace', 'append' or 'merge'"), ("publish='merge'", "needs a key")],
)
def test_wrong_arguments_stop_the_parse(duckdb_project, arguments, remedy):
    gate(duckdb_project, "invoice", arguments)
    parsed = duckdb_project.dbt("parse")
    assert parsed.status != 0 and remedy in parsed.out


@pytest.mark.slow
def test_a_failed_passive_rule_is_a_dbt_warning(duckdb_project):
    project = duckdb_project
    project.rules(rule("not_null", "id", type="PASSIVE"))
    gate(project, "invoice", "'test'", "select null::int as id")
    strict = project.dbt("build", "--warn-error", "--select", "+invoice")
    assert "Rule 1 (rule 1, PASSIVE) failed" in failure(strict, "invoice")
    assert "invoice" not in project.tables("main")
    assert project.dbt("run", "--select", "invoice").status == 0
    assert states(project, "invoice") == ["ERROR", "PUBLISHED"]


def test_a_materialization_for_every_package_cannot_replace_the_ledger(duckdb_project):
    project = duckdb_project
    project.edit("dbt_project.yml", "flags:", "models:\n  +materialized: table\nflags:")
    assert "beneath the name of your project" in failure(project.dbt("run", "--select", "dqrun_ledger"), "dqrun_ledger")
    assert project.tables("main_dq") == []
