"""An operation leaves no transaction open, in which dbt would roll back what the project runs next."""

import pytest
import yaml
from gates.gating import rows
from support.project import rule

OWN = """{% macro check_and_note() %}
    {% do dqrun.check('test', 'main.incoming') %}
    {% do run_query("insert into main.notes values (2, 'operation')") %}
{% endmacro %}"""


@pytest.mark.not_on("spark", "dbt2", reason="It has no transactions.")
def test_what_a_project_runs_after_a_check_is_kept(project):
    project.table("incoming", "id integer", [(1,)])
    project.table("notes", "id integer, note text", [])
    project.rules(rule("not_null", "id"))
    project.write("macros/own.sql", OWN)
    settings = yaml.safe_load((project.path / "dbt_project.yml").read_text())
    hooks = ["{{ dqrun.check('test', 'main.incoming') }}", "insert into main.notes values (1, 'hook')"]
    project.write_yaml("dbt_project.yml", settings | {"on-run-end": hooks})

    for result in (project.dbt("seed"), project.dbt("run-operation", "check_and_note")):
        assert result.status == 0, result.out

    assert rows(project, "notes") == [(1, "hook"), (2, "operation")]
