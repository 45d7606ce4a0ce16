"""The fast tier: macros that only read rules or build SQL, on one parsed project and no warehouse.

The SQL is compared with the files in snapshots/. After a change that is meant, write them anew and read the diff:

    REFRESH_SNAPSHOTS=1 python -m pytest tests/macros
"""

import os
from pathlib import Path

import pytest

from dqrun._workspace import open_workspace

COLUMNS = {"id": "integer", "name": "text", "amount": "decimal(10,2)", "due": "date", "seen": "timestamp"}
OWN_CHECKS = """
{% macro dq_check_multiple_of(column, rule) %}{{ column }} % {{ dqrun.value(rule, 'check_value') }} = 0{% endmacro %}
{% macro dq_check_outside(column, rule) %}
    {{ column }} not between {{ dqrun.value(rule, 'min_value') }} and {{ dqrun.value(rule, 'max_value') }}
{% endmacro %}
{% macro dq_check_doubled(column, rule) %}{{ column }} = {{ dqrun.value(rule, 'check_value') | int * 2 }}{% endmacro %}
{% macro dq_check_zero_or(column, rule) %}{{ column }} = 0 or {{ dqrun.dq_check_between(column, rule) }}{% endmacro %}
{% macro dq_check_is_type(column, rule) %}typeof({{ column }}) = {{ dqrun.literal(rule.check_value) }}{% endmacro %}
"""


@pytest.fixture(scope="module")
def call(shared_project):
    """call(macro, **arguments). dbt's state is global, so this cannot outlive a module: keep them few."""
    project = shared_project("duckdb", "macros")
    project.write("macros/own_checks.sql", OWN_CHECKS)
    with open_workspace("test", {"project_dir": project.path}, connect=False) as workspace:
        yield workspace.warehouse.call


@pytest.fixture(scope="module")
def scope(call):
    names = {"table_name": "t", "relation_name": "t", "batch_id": "batch", "processing_date": "2024-01-31"}
    batch = call("_new_batch", kind="CHECK", data_source="test", fields=names | {"started_at": "2024-01-31 07:00:00"})
    columns = call("_columns", described=[{"name": name, "type": kind} for name, kind in COLUMNS.items()])
    return call("_scope", batch=batch, rows="t", columns=columns, options={"key": ["id"], "offline": True})


@pytest.fixture(scope="module")
def prepare(call, scope):
    """Compiles rules for a table with COLUMNS."""

    def prepared(*rules):
        defaults = {"rule_type_code": "GATING", "rule_process_step_code": "POST_STAGE"}
        cells = [
            defaults | {"data_quality_rule_id": number, "rule_name": each["check_name"]} | each
            for number, each in enumerate(rules, 1)
        ]
        return call("_prepare_rules", cells=cells, scope=scope)

    return prepared


@pytest.fixture
def snapshot():
    def compare(name, sql):
        path = Path(__file__).parent / "snapshots" / f"{name}.sql"
        text = "".join(line.rstrip() + "\n" for line in sql.splitlines())
        if os.environ.get("REFRESH_SNAPSHOTS"):
            path.write_text(text, encoding="utf-8")
        assert text == path.read_text(encoding="utf-8")

    return compare
