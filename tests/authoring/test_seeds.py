"""Rule seeds as spreadsheets save them give the same rules, or a message that names the cause."""

import re
from contextlib import contextmanager

import pytest
from support.project import EXAMPLE, rule

from dqrun._checking.rule_tables import RULE_TABLES, read_unsynced
from dqrun._errors import DqrunError
from dqrun._workspace import open_workspace

CLEAN = {name: (EXAMPLE / "seeds" / f"{name}.csv").read_text() for name in RULE_TABLES}


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def header(change):
    return lambda text: change(text.partition("\n")[0]) + "\n" + text.partition("\n")[2]


def replaced(old, new):
    return lambda text: text.replace(old, new)


SAME = {
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(";90\n", ";90,00\n"),
    "tabs": replaced(",", "\t"),
    "lower case": str.lower,
    "upper case": str.upper,
    "header in words": header(lambda line: line.replace("_", " ").title()),
    "stray spaces": each_line(lambda line: " " + line.replace(",", " ,\xa0") + " "),
    "empty rows": each_line(lambda line: line + "\n\n,,,,"),
    "title": lambda text: "Our rules,,\nMarch 2024\n\n" + text,
    "per cent sign": replaced(",90\n", ",90%\n"),
    "decimals": replaced(",90\n", ",90.00\n"),
    "ids as decimals": lambda text: re.sub(r"\b([1-5]),", r"\1.0,", text),
    "columns of their own": each_line(lambda line: line + ",ticket,items,volume,faults,step,id,notes"),
    "columns in another order": each_line(lambda line: ",".join(reversed(line.split(",")))),
}
REFUSED = [
    (replaced("min_value", "min_valeu"), '"min_valeu", which looks like a misspelling of min_value'),
    (replaced("max_value", "maximum"), "misspelling of max_value"),
    (replaced("row_filter", "filter"), "misspelling of row_filter"),
    (replaced("null_policy", "nul_polcy"), "misspelling of null_policy"),
    (replaced("threshold_pass_percent", "treshold"), "misspelling of threshold_pass_percent"),
    (replaced("rule_execute_status_code", "active"), "misspelling of rule_execute_status_code"),
    (replaced("rule_script_text", "threshold_pass_percent"), "Move it to data_quality_rule_execute"),
    (replaced("check_name", "check"), "has no column check_name"),
    (replaced("\n3,", "\n3.5,"), 'line 4: The rule "Date in period" has the data_quality_rule_id "3.5"'),
    (replaced("\n3,", "\n3.000,"), "with no separator"),
    (replaced("\n3,", "\n2,"), "line 4: Rule 2: this data_quality_rule_id is a duplicate"),
    (
        replaced("Invoice,3", ",3"),
        "line 4: Rule 3 in data_quality_rule_execute: data_quality_data_source_code is blank",
    ),
    (replaced("Date in period", '"Date in period'), "line 4: a quote opened here is not closed"),
    (replaced(",90\n", ",90,5\n"), "line 6: cell 6"),
]


@contextmanager
def rule_reader(project):
    """Parses the project once. The function that it gives resaves both seeds, and returns the rules or the message."""
    with open_workspace("test", {"project_dir": project.path}, connect=False) as workspace:
        call = workspace.warehouse.call

        def read(resave):
            for name, text in CLEAN.items():
                project.write(f"seeds/{name}.csv", resave(text))
            try:
                assigned = call("_assignments", tables={name: read_unsynced(workspace, name) for name in RULE_TABLES})
                rules = call("_parse_rules", rows=assigned["cells"])
                call("_raise_faults", faults=assigned["faults"] + call("_faults_of", rules=rules))
            except DqrunError as error:
                return str(error)
            return [
                {name: str(value).lower() for name, value in each.items() if name != "cells"}
                | {"threshold_pass_percent": float(each["threshold_pass_percent"])}
                for each in rules
            ]

        yield read


def test_resaved_seeds_give_the_same_rules_or_say_why_not(duckdb_project):
    with rule_reader(duckdb_project) as read:
        clean = read(str)
        assert [(each["id"], each["threshold_pass_percent"]) for each in clean[3:]] == [("4", 100), ("5", 90)]
        for name, resave in SAME.items():
            assert read(resave) == clean, name
        for resave, message in REFUSED:
            assert message in read(resave)


@pytest.mark.not_on("spark", reason="It is about reading the seeds' files, which Python does.")
def test_a_run_with_everything_that_a_spreadsheet_does(project):
    project.use_example()
    for name, text in CLEAN.items():
        for change in ("ids as decimals", "per cent sign", "columns of their own", "header in words", "empty rows"):
            text = SAME[change](text)
        project.write(f"seeds/{name}.csv", "\ufeff" + SAME["title"](text).replace(",", ";").replace("\n", "\r\n"))
    counts = {1: ("P", 5, 0), 2: ("P", 1, 0), 3: ("F", 2, 3), 4: ("F", 2, 3), 5: ("P", 5, 0)}
    for options in ([], ["--no-sync"]):
        assert project.dqrun("run", "invoice", "landing/Invoice_202001.dat", "--json", *options).counts == counts


def test_a_changed_seed_is_reloaded_unless_told_not_to(project):
    project.table("items", "code text", [("007",), ("7",), ("8",)])
    project.rules(rule("in_set", "code", value="007"))
    unloaded = project.dqrun("check", "test", "items", "--no-sync")
    assert (unloaded.status, "The rules are not loaded" in unloaded.err) == (2, True)
    assert project.dqrun("check", "test", "items", "--json").counts == {1: ("F", 1, 2)}

    project.rules(rule("in_set", "code", value="007|7|8"), rule("not_null", "code"))
    project.edit("seeds/data_quality_rule.csv", "rule_script_text", "owner")
    assert project.dqrun("check", "test", "items", "--json", "--no-sync").counts == {1: ("F", 1, 2)}
    assert project.dqrun("check", "test", "items", "--json").counts == {1: ("P", 3, 0), 2: ("P", 3, 0)}
    values = project.sql("select check_value from main.data_quality_rule order by data_quality_rule_id")
    assert values == [("007|7|8",), (None,)]


@pytest.mark.slow
def test_rules_that_are_a_model(duckdb_project):
    project = duckdb_project
    project.table("items", "code text", [("a",), (None,)])
    project.rules(rule("not_null", "code"))
    (project.path / "seeds/data_quality_rules.yml").unlink()
    (project.path / "seeds/data_quality_rule.csv").rename(project.path / "seeds/our_rules.csv")
    project.write("models/data_quality_rule.sql", "select * from {{ ref('our_rules') }}")
    lint = ("lint", "--vars", "{dq_checked_sources: [test]}")
    assert "dbt build --select +data_quality_rule" in project.dqrun(*lint).out
    assert project.dqrun("check", "test", "items", "--json").counts == {1: ("F", 1, 1)}
    assert project.dqrun(*lint).out == "No faults.\n"
