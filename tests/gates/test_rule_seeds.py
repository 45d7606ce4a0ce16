"""Rule tables as dbt itself loads them."""

import shutil

import pytest
from checks.judged import numbers
from gates.gating import failure, gate, operation, rows, states
from support.project import rule

pytestmark = pytest.mark.slow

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
@pytest.mark.not_on("spark", reason="dbt reads a seed's file in the same way for every engine.")
def test_seeds_that_dbt_would_misread_are_refused_with_the_cause(project, rules, cause):
    built = build(project, rules, f"{EXECUTE}\ncoded,1,POST_STAGE,10\n")
    if project.dbt_program and rules.startswith(RULES.upper()):  # dbt 2 matches column_types in any letter case.
        assert project.sql("select check_value from main.data_quality_rule") == [("007",)]
        assert project.sql(VERDICTS) == [("P", 9, 1)]
        return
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
    if not project.dbt_program:  # dbt 2 parses anew each time.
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


def test_a_cell_that_reads_null_is_kept_and_a_changed_seed_is_not_used_stale(project):
    project.rules(rule("not_in_set", "code", value="NULL"), rule("between", "code", max="null", min="a"))
    gate(project, "coded", "'test'", "select 'NULL' as code union all select 'z' union all select 'b'")
    built = project.dbt("build", "--select", "+coded")
    assert project.sql(f"{VERDICTS} order by data_quality_rule_id") == [("F", 2, 1), ("F", 1, 2)], built.out

    project.rules(rule("not_null", "code"))
    stale = failure(project.dbt("build", "--select", "coded+"), "coded")
    assert "seeds/data_quality_rule.csv is not the version that is loaded" in stale
    assert states(project, "coded") == ["HELD_POST_STAGE"]
    assert project.dbt("seed", "--select", "data_quality_rule", "data_quality_rule_execute").status == 0
    assert project.dbt("build", "--select", "coded+").status == 0


def test_the_runner_reloads_a_seed_under_its_views_and_keeps_its_types(project):
    project.table("items", "code text", [("a",), (None,)])
    project.rules(rule("not_null", "code"))
    assert project.dbt("seed").status == 0
    project.sql(
        "create view main.rules as select data_quality_rule_id + 1 as n, row_filter from main.data_quality_rule"
    )
    project.sql("create view main.numbers as select n from main.rules")

    project.rules(rule("not_null", "code"), rule("not_null", "code", row_filter="code = 'a'", id="7.0"))
    project.edit("seeds/data_quality_rule.csv", "rule_script_text", "owner")
    assert project.dqrun("check", "test", "items", "--json").counts == {1: ("F", 1, 1), 7: ("P", 1, 0)}
    assert project.sql("select n from main.numbers order by n") == [(2,), (8,)]
    assert project.sql("select row_filter from main.data_quality_rule where data_quality_rule_id = 7") == [
        ("code = 'a'",)
    ]
    checked = operation(project, "check", data_source="test", relation="main.items")
    assert "Rule 1 (rule 1, GATING) failed" in checked.out and "cannot tell" not in checked.out


@pytest.mark.slow
def test_dbt_and_the_runner_agree_on_a_seed_with_crlf_and_a_failed_load_passes_nothing(duckdb_project):
    project = duckdb_project
    project.table("items", "code text", [("a",)])
    project.rules(rule("in_set", "code", value="a"))
    seed = project.path / "seeds/data_quality_rule.csv"
    seed.write_bytes(seed.read_bytes().replace(b"\n", b"\r\n"))
    gate(project, "coded", "'test'", "select * from main.items")
    assert project.dbt("build", "--select", "+coded").status == 0
    assert project.dqrun("check", "test", "items").status == 0
    assert project.dbt("run", "--select", "coded").status == 0

    project.rules(rule("in_set", "code", value="b"))
    hook = '"{{ dqrun.require_exact_seed() }}"'
    project.edit("seeds/data_quality_rules.yml", hook, f'[{hook}, "select no_such_column"]')
    assert project.dbt("seed", "--select", "data_quality_rule").status == 1
    assert project.dbt("run", "--select", "coded").status == 1
    assert states(project, "coded") == ["PUBLISHED", "PUBLISHED"]
