"""`lint` names every fault at once, with its file and line."""

from support.project import rule

import dqrun

RULES, EXECUTE = "seeds/data_quality_rule.csv", "seeds/data_quality_rule_execute.csv"
FEED = {"data_source": "test", "columns": {"id": "integer", "day": "date"}}
UNREACHABLE = {"type": "duckdb", "path": "no/such/folder/warehouse.duckdb"}


def assert_findings(found, expected):
    """`expected` has the file, the line and some words of each finding."""
    assert [(each["file"], each["line"]) for each in found] == [each[:2] for each in expected], found
    for finding, (_, _, words) in zip(found, expected, strict=True):
        assert words in finding["message"]


def test_the_example_is_clean_and_needs_no_connection(duckdb_project):
    project = duckdb_project.use_example()
    project.write_yaml("profiles.yml", {"invoices": {"target": "dev", "outputs": {"dev": UNREACHABLE}}})
    result = project.dqrun("lint")
    assert (result.status, result.out) == (0, "No faults.\n")
    assert dqrun.lint(project_dir=project.path) == dqrun.Review(faults=[], notes=[])


def test_every_fault_at_once(duckdb_project):
    project = duckdb_project
    trailer = {"control": {"trailer": r"END (?P<Rows>\d+)"}}
    project.settings(feeds={"first": FEED | trailer, "idle": FEED | {"data_source": "idle"}, "second": FEED})
    project.write("models/gated.sql", "{{ dqrun.gate() }} select 1 as id")
    project.write("models/bare.sql", "{{ dqrun.gate() }} select 1 as id")
    project.rules(
        rule("not_null", "idd", type="GATE", table_name="first"),
        rule("between", "day", min="31/12/2024", threshold="ninety"),
        rule("nonsense", "id"),
        rule("not_null", "id", code="EQ_P_E", threshold=90),
        rule("not_null", "id", code="GT_P_E"),
        rule("not_null", "id", threshold="0.9"),
        rule("not_null", "id", threshold="0.9%"),
        rule("not_null", "id", table_name="third"),
        rule("row_count", value="control.Count", table_name="first"),
        rule("not_null", "id", source="tset"),
        rule("not_null", "id", source="audited"),
        rule("new_file", source="gated", step="PRE_STAGE"),
        rule("between", "anything", source="gated", min="control.Low", table_name="label"),
        rule("nonsense", status="I"),
        rule("matches", "id", value="(", step="DURING"),
        rule("not_null", "id", threshold=0),
    )
    project.write(RULES, (project.path / RULES).read_text() + "17,forgotten,,PASSIVE,,,,id,,,unique,,,,,,\n")

    result = project.dqrun("lint", "--json", "--vars", "{dq_checked_sources: [Audited]}")

    assert result.status == 2
    idle_line = (project.path / "dqrun.yml").read_text().splitlines().index("  idle:") + 1
    expected = [
        ("dqrun.yml", idle_line, '"idle" has no active rule'),
        ("models/bare.sql", None, '"bare" has no active rule'),
        (RULES, 2, '"GATE" is not a known code'),
        (RULES, 2, 'no column "idd"'),
        (RULES, 3, "YYYY-MM-DD"),
        (RULES, 4, 'no check "nonsense"'),
        (RULES, 6, "GT_P_E with the threshold 100 fails perfect data"),
        (RULES, 9, 'no table "third"'),
        (RULES, 10, 'no field "Count"'),
        (RULES, 14, "no control record"),
        (RULES, 16, "check_value"),
        (EXECUTE, 3, '"ninety" is not a percentage'),
        (EXECUTE, 5, "EQ_P_E with the threshold 90 fails perfect data"),
        (EXECUTE, 7, "Write 90;"),
        (EXECUTE, 11, 'dq_checked_sources: ["tset"]'),
        (EXECUTE, 13, "only a feed has a PRE_STAGE"),
        (EXECUTE, 16, '"DURING"'),
    ]
    assert_findings(result.json["faults"], expected)
    notes = [(RULES, 14, "the name is a label"), (RULES, 17, "never holds a batch"), (RULES, 18, "never runs")]
    assert_findings(result.json["notes"], notes)


def test_a_broken_file_does_not_hide_the_faults_of_the_others(duckdb_project):
    project = duckdb_project
    project.rules(rule("not_null", "idd"), rule("between", "x", source="broken", threshold="200"))
    no_bound, no_percentage = (RULES, 3, "has no bound"), (EXECUTE, 3, "not a percentage")
    project.write("dqrun.yml", "feeds:\n  test:\n    columns: {id: integer}\n  broken:\n    columns: {x: money}\n")
    faults = project.dqrun("lint", "--json").json["faults"]
    assert_findings(faults, [("dqrun.yml", 5, "money"), (RULES, 2, '"idd"'), no_bound, no_percentage])

    project.write("dqrun.yml", "feeds:\n  test: [\n")
    no_yaml, sound_seed = ("dqrun.yml", 3, "not valid YAML"), (project.path / RULES).read_text()
    project.edit(RULES, "rule 1", '"rule 1')
    assert_findings(project.dqrun("lint", "--json").json["faults"], [no_yaml, (RULES, 2, "quote"), no_percentage])

    project.write(RULES, sound_seed)
    project.write(EXECUTE, "")
    assert_findings(project.dqrun("lint", "--json").json["faults"], [no_yaml, no_bound, (EXECUTE, 1, "no header")])

    project.rules()
    project.write(RULES, sound_seed.replace("rule 1", "règle").encode("cp1252"))
    result = project.dqrun("lint")
    assert result.status == 2
    assert all(words in result.out for words in ("not valid YAML", "line 2: the byte 0xe8", "were not looked at"))


def test_rules_that_nothing_lists_are_tried_at_the_step_of_their_check(duckdb_project):
    project = duckdb_project
    project.rules(rule("not_null", "id"))
    project.settings(feeds={"test": FEED})
    unlisted = "2,new,,PASSIVE,,,,,,,new_file,,,,,,\n3,named,,PASSIVE,,,,,,,file_name,(,,,,,\n"
    project.write(RULES, (project.path / RULES).read_text() + unlisted)
    review = dqrun.lint(project_dir=project.path)
    assert [(each.file, each.line, each.rule_id) for each in review.faults] == [(RULES, 4, 3)]
    assert "check_value" in review.faults[0].message
    assert [each.rule_id for each in review.notes] == [2, 3]


def test_connected_it_tries_the_sql_and_writes_nothing(project):
    project.settings(feeds={"test": FEED})
    project.write("models/gated.sql", "{{ dqrun.gate() }} select 1 as id")
    project.table("gated", "id integer", [])
    project.write("models/parent.sql", "select 1 as id")
    project.rules(
        rule("expression", value="idd > 0"),
        rule("not_null", "idd", source="gated"),
        rule("references", "id", value="parent.id", source="gated"),
        rule("unique", "id"),
    )
    faults = project.dqrun("lint", "--connect", "--json").json["faults"]
    assert_findings(faults, [(RULES, 2, "SQL does not run"), (RULES, 3, 'no column "idd"'), (RULES, 4, "depends_on")])
    assert (project.tables("main"), project.tables("main_dq")) == (["gated"], [])
