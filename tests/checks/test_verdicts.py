"""Operators, verdict letters, what is stored, and which rules run."""

import operator
from itertools import product

import pytest
from checks.judged import check, stored
from support.project import rule


def test_every_operator_letter_write_mode_and_level(project):
    project.table("t", "id integer, name text", [(1, "a"), (2, "b"), (3, "c"), (4, None)])
    verdicts = list(product(["EQ", "NE", "GE", "GT", "LE", "LT"], "PF", ["74.999999999", "75", "75.000000001"]))
    writes = list(product(["COLUMN", "TABLE", "FILE"], "PFE", [75, 100]))
    project.rules(
        *(rule("not_null", "name", code=f"COMP_THRE_VAL_{op}_{letter}_F", threshold=at) for op, letter, at in verdicts),
        *(rule("not_null", "name", code=f"GE_P_{write}", level=level, threshold=at) for level, write, at in writes),
    )
    result = check(project, "--key", "id")

    counts, records = result.counts, stored(project, result)
    for number, (op, letter, threshold) in enumerate(verdicts, 1):
        holds = getattr(operator, op.lower())(75, float(threshold))
        assert counts[number] == ("P" if holds == (letter == "P") else "F", 3, 1), (op, letter, threshold)
    every_record = [("1", "a", "P"), ("2", "b", "P"), ("3", "c", "P"), ("4", None, "F")]
    for number, (level, write, threshold) in enumerate(writes, len(verdicts) + 1):
        rows = every_record if level == "COLUMN" else [("0", None, "P" if threshold == 75 else "F")]
        assert records[number] == [row for row in rows if write in ("E", row[2])], (level, write, threshold)
    assert project.sql(
        "select distinct rule_level_code, pass_count, fail_count from main_dq.data_quality_rule_results order by 1"
    ) == [("COLUMN", 0, 0), ("FILE", 3, 1), ("TABLE", 3, 1)]


def test_inactive_rules_and_one_rule_for_several_data_sources(duckdb_project):
    project = duckdb_project
    project.table("t", "id integer, name text", [(1, "a"), (2, None)])
    project.rules(rule("not_null", "name"), rule("row_count", value=9), rule("unique", "id"))
    project.write(
        "seeds/data_quality_rule_execute.csv",
        "data_quality_data_source_code,data_quality_rule_id,rule_process_step_code,rule_execute_status_code,"
        "threshold_pass_percent\nstrict,1,POST_STAGE,A,\nstrict,3,POST_STAGE,,\n"
        "lenient,1,post_stage,a,50\nlenient,2,POST_STAGE,I,\nasleep,1,POST_STAGE,I,\n",
    )
    strict, lenient = check(project, source="strict"), check(project, source="LENIENT")
    assert (strict.status, strict.counts) == (1, {1: ("F", 1, 1), 3: ("P", 2, 0)})
    assert (lenient.status, lenient.counts) == (0, {1: ("P", 1, 1)})
    asleep = project.dqrun("check", "asleep", "main.t")
    assert asleep.status == 2
    assert "active" in asleep.text


@pytest.mark.not_on("spark", reason="Spark has no sequences.")
def test_more_row_rules_do_not_read_the_table_more(project):
    """The view counts each row that is read from it."""
    project.table("base", "id integer, name text", [(number, "a") for number in range(10)])
    project.sql("create sequence main.reads")
    project.sql("create view main.t as select * from main.base where nextval('main.reads') + id > 0")

    def rows_read(*rules):
        project.rules(*rules)
        ((before,),) = project.sql("select nextval('main.reads')")
        assert len(check(project, "--key", "id").counts) == len(rules)
        return project.sql("select nextval('main.reads')")[0][0] - before - 1

    many = [
        each
        for limit in range(5)
        for each in (
            rule("between", "id", max=limit),
            rule("matches", "name", value="b+", row_filter=f"id > {limit}"),
            rule("expression", value=f"id <> {limit}", type="DROP"),
            rule("in_set", "name", value="a", code="GE_P_E"),
            rule("sum", "id", min=limit),
        )
    ]
    assert 10 <= rows_read(*many[:5]) == rows_read(*many) <= 20
