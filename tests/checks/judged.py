"""Running many rules in one `dqrun check`, and reading what was stored, in SQL that every engine takes."""

import json
from argparse import ArgumentParser
from collections import defaultdict
from dataclasses import replace


def refused(project):
    """What is said of rules that cannot be judged on main.t."""
    if project.dbt_program:
        project.dbt("build", "--select", "+data_quality_rule", "+data_quality_rule_execute")
        result = project.dbt("run-operation", "dqrun.check", "--args", "{data_source: test, relation: main.t}")
    else:
        result = project.dqrun("check", "test", "main.t")
    assert result.status == (1 if project.dbt_program else 2), result.text
    return result.text


def check(project, *arguments, relation="main.t", source="test"):
    """With --dbt, that dbt loads and judges the rules, and the runner only reads the batch."""
    if project.dbt_program:
        return _check_by_operation(project, [source, relation, *arguments])
    result = project.dqrun("check", source, relation, "--json", *arguments)
    assert result.status in (0, 1), result.text
    return result


def _check_by_operation(project, arguments):
    parser = ArgumentParser()
    for name in ("data_source", "relation", "--date", "--control", "--vars"):
        parser.add_argument(name)
    parser.add_argument("--key", action="append")
    parser.add_argument("--statistics", action="store_true", default=None)
    parser.add_argument("--statistics-by", action="append", dest="statistics")
    given = {name: value for name, value in vars(parser.parse_args(map(str, arguments))).items() if value}
    variables = ["--vars", given.pop("vars")] if "vars" in given else []

    loaded = project.dbt("build", "--select", "+data_quality_rule", "+data_quality_rule_execute")
    assert loaded.status == 0, loaded.text
    checked = project.dbt("run-operation", "dqrun.check", "--args", json.dumps(given), *variables)
    known = [batch["batch_id"] for batch in project.dqrun("status", "--json").json["batches"]]
    named = [batch_id for batch_id in known if batch_id in checked.text]
    assert len(named) == 1, checked.text
    result = project.dqrun("show", named[0], "--json")
    assert checked.status == (result.batch["state"] == "FAILED"), checked.text
    return replace(result, status=checked.status)


def stored(project, result):
    """{rule id: [(row identifier, value, outcome)]}, sorted."""
    records = defaultdict(list)
    for rule_id, *record in project.sql(
        "select data_quality_rule_id, table_row_identifier, data_value, pass_fail_override_code "
        f"from main_dq.data_quality_rule_results where batch_id = '{result.batch['batch_id']}'"
    ):
        records[rule_id].append(tuple(record))
    return defaultdict(list, {rule_id: sorted(rows, key=str) for rule_id, rows in records.items()})


def failing_ids(project, result):
    """{rule id: the integer keys of its stored failures}"""
    records = stored(project, result)
    return {
        rule_id: sorted(int(key) for key, _, outcome in records[rule_id] if outcome == "F") for rule_id in result.counts
    }


def summary(project, result, columns):
    """{rule id: the given columns of its summary}"""
    rows = project.sql(
        f"select data_quality_rule_id, {columns} from main_dq.data_quality_rule_summary "
        f"where batch_id = '{result.batch['batch_id']}'"
    )
    return {row[0]: row[1] if len(row) == 2 else tuple(row[1:]) for row in rows}


def numbers(count):
    """A from clause with the column n, from 0 to count - 1."""
    places = range(len(str(count - 1)))
    digits = ", ".join(f"({digit})" for digit in range(10))
    top = ", ".join(f"({digit})" for digit in range(int(str(count - 1)[0]) + 1))
    tables = " cross join ".join(f"(values {top if p == places[-1] else digits}) as d{p} (d)" for p in places)
    total = " + ".join(f"d{place}.d * {10**place}" for place in places)
    return f"(select n from (select {total} as n from {tables}) as every_number where n < {count}) as numbers"
