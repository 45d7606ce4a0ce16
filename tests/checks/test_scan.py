"""The one scan of all row rules, on tables that crowd it."""

import pytest
from checks.judged import check, failing_ids
from support.project import rule


def test_a_column_that_is_named_like_a_flag_is_only_data(project):
    project.table("t", "id integer, _dq_rule_1 integer, _dq_rule_2 integer", [(1, 0, 1), (None, 0, 1)])
    project.rules(rule("not_null", "id"), rule("between", "_dq_rule_2", min=1))
    assert check(project).counts == {1: ("F", 1, 1), 2: ("P", 2, 0)}


@pytest.mark.slow
def test_820_columns_with_a_rule_each(postgres_project):
    project, names = postgres_project, [f"c{number}" for number in range(1, 821)]
    layout = {"files": "landing/*.csv", "key": "c1", "columns": dict.fromkeys(names, "integer")}
    project.settings(feeds={"t": layout | {"data_source": "test"}})
    records = [names, ["1"] * 820, ["2"] * 819 + ["-1"], ["3", "-1"] + ["3"] * 818]
    project.write("landing/wide.csv", "".join(",".join(record) + "\n" for record in records))
    rules = [rule("between", name, min=0, type="PASSIVE") for name in names]
    rules[2]["row_filter"] = "c1 > 1"
    rules[-1]["rule_type_code"] = "DROP"
    project.rules(*rules)

    run = project.dqrun("run", "--json")

    assert run.status == 0, run.json["errors"]
    unusual = {2: ("F", 2, 1), 3: ("P", 2, 0), 820: ("P", 2, 1)}
    assert run.counts == {number: unusual.get(number, ("P", 3, 0)) for number in range(1, 821)}
    assert {number: ids for number, ids in failing_ids(project, run).items() if ids} == {2: [3], 820: [2]}
    assert project.sql("select c1 from main.t order by 1") == [(1,), (3,)]
    assert project.sql("select c1, _dq_failed_rules from main_dq.t_quarantine") == [(2, "820")]
