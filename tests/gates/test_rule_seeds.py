"""Rule tables as dbt itself loads them."""

import shutil

import pytest
from checks.judged import numbers
from gates.gating import failure, gate, rows
from support.project import rule

# These seeds lack columns that the project's column_types name.
pytestmark = pytest.mark.filterwarnings("ignore:.*does not match the name of any column")

RULES = "data_quality_rule_id,rule_name,rule_type_code,check_name,data_name,check_value"
EXECUTE = "data_quality_data_source_code,data_quality_rule_id,rule_process_step_code,threshold_pass_percent"
CODES = f"select '007' as code, n + 1 as n from {numbers(9)} union all select '7', 10"
VERDICTS = "select verdict, pass_count, fail_count from main_dq.data_quality_rule_summary"


def build(project, rules, execute):
    project.write("seeds/data_quality_rule.csv", rules)
    project.write("seeds/data_quality_rule_execute.csv", execute)
    gate(project, "coded", "", CODES)
    return project.dbt("build", "--select", "+coded")


def test_seeds_as_a_spreadsheet_saves_them(project):
    rules = f"\ufeff{RULES},Owner,row_filter\r\n1,Agent,gating,In_Set,Code,007,Sales,\r\n,,,,,,,\r\n,,,,,,,\r\n"
    built = build(project, rules, f"\ufeff{EXECUTE}\r\nCoded,1,post_stage,90%\r\n,,,\r\n")
    assert built.status == 0, built.out
    assert project.sql(VERDICTS) == [("P", 9, 1)]


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (f"{RULES.upper()}\n1,Agent,GATING,in_set,code,007\n", "007 may have become 7"),
        (f"{RULES}\n1,Agent,GATING,in_set,code,007\n".replace(",", ";"), "semicolons"),
    ],
    ids=["upper-case header", "semicolons"],
)
def test_seeds_that_dbt_would_misread_are_refused_with_the_cause(project, rules, cause):
    built = build(project, rules, f"{EXECUTE}\ncoded,1,POST_STAGE,10\n")
    assert cause in failure(built, "coded")
    assert "coded" not in project.tables("main")


def test_a_project_without_rule_seeds_is_told_what_to_add(duckdb_project):
    project = duckdb_project
    project.rules(rule("not_null", "code"), source="Invoice")
    seeds = shutil.move(project.path / "seeds", project.path / "set_aside")
    gate(project, "invoice", "", CODES)
    build_it = ("build", "--exclude", "dqrun.mart")

    # The package's example has rules for a data source of this very name.
    missing = project.dbt(*build_it)
    assert missing.nodes == {"dqrun_ledger": "success", "invoice": "error"}
    assert "Add seeds/data_quality_rule.csv with the header" in failure(missing, "invoice")

    shutil.move(seeds, project.path / "seeds")
    assert "--no-partial-parse" in failure(project.dbt(*build_it), "invoice")
    built = project.dbt(*build_it, "--no-partial-parse", "--warn-error", "--vars", "dq_rule_catalog: true")
    assert built.status == 0, built.out
    assert project.sql(VERDICTS) == [("P", 10, 0)]
    assert project.sql("select rule_name from main_dq.data_quality_rule_catalog") == [("rule 1",)]


def test_a_rule_table_may_be_a_model(duckdb_project):
    project = duckdb_project
    project.rules(rule("not_null", "code"))
    (project.path / "seeds" / "data_quality_rule_execute.csv").unlink()
    (project.path / "seeds" / "data_quality_rules.yml").unlink()
    project.write(
        "models/data_quality_rule_execute.sql", f"from (values ('coded', 1, 'POST_STAGE', 99.5)) t({EXECUTE})"
    )
    gate(project, "coded", "", CODES)
    built = project.dbt("build", "--select", "+coded")
    assert built.status == 0, built.out
    assert len(rows(project, "coded")) == 10
