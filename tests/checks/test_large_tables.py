"""The ways that the scan takes for large tables give the answers of the plain one. A low cap makes a table large."""

import pytest
from checks.judged import check, failing_ids, numbers, stored, summary
from gates.gating import gate, operation, states
from support.project import rule

pytestmark = pytest.mark.slow

CAP = ("--vars", "{dq_result_cap: 3}")


def test_rules_that_fail_most_rows_are_counted_exactly_and_stored_in_key_order(project):
    project.sql(f"create table main.t as select 100 - n as id, n, n % 50 as part from {numbers(100)}")
    project.rules(
        rule("between", "n", min=90),
        rule("between", "n", max=97),
        rule("between", "n", max=9),
        rule("between", "n", min=90, row_filter="n < 2"),
        rule("between", "n", max=98, code="COMP_THRE_VAL_GE_P_E"),
        rule("unique", "part", code="COMP_THRE_VAL_GE_P_P", row_filter="n < 52"),
        rule("expression", value="n > 100"),
    )

    result = check(project, "--key", "id", *CAP)

    assert [counts[1:] for counts in result.counts.values()] == [
        (10, 90), (98, 2), (10, 90), (0, 2), (99, 1), (48, 4), (0, 100)
    ]  # fmt: skip
    assert stored(project, result) == {
        1: [("11", "89", "F"), ("12", "88", "F"), ("13", "87", "F")],
        2: [("1", "99", "F"), ("2", "98", "F")],
        3: [("1", "99", "F"), ("2", "98", "F"), ("3", "97", "F")],
        4: [("100", "0", "F"), ("99", "1", "F")],
        5: [("1", "99", "F"), ("2", "98", "P"), ("3", "97", "P")],
        6: [("51", "49", "P"), ("52", "48", "P"), ("53", "47", "P")],
        7: [("1", "n=99", "F"), ("2", "n=98", "F"), ("3", "n=97", "F")],
    }
    assert [
        rule_id for rule_id, is_capped in sorted(summary(project, result, "is_capped").items()) if not is_capped
    ] == [2, 4]
    assert not [name for name in project.tables("main_dq") if "flagged" in name]


def test_what_a_rule_looks_up_gives_the_same_rows_from_a_table_of_its_own(project):
    rows = [(n, n, 10 + n % 2, n % 3, f"{n:02}" * 3) for n in range(40)]
    rows += [(40, 7, 10, 1, "abcdef"), (41, 41, 500, 2, "abcdeg"), (42, None, None, 0, None)]
    project.table("t", "id integer, code integer, amount integer, part integer, name text", rows)
    project.rules(
        rule("unique", "code"),
        rule("unique", "code|part"),
        rule("unique", "code", row_filter="id > 7"),
        rule("zscore", "amount", min=-3, max=3, group_by="part"),
        rule("fuzzy_unique", "name", max=1),
    )

    result = check(project, "--key", "id", *CAP)

    assert failing_ids(project, result) == {1: [7, 40], 2: [7, 40], 3: [], 4: [41], 5: [41]}
    assert not [name for name in project.tables("main_dq") if "lookup" in name]


@pytest.mark.not_on("spark", reason="It sifts no rows.")
def test_a_sifted_scan_guards_users_sql_by_its_filter_and_asks_it_once(project):
    project.sql(f"""create table main.t as
        select n as id, case when n % 2 = 0 then cast(n as text) else 'x' end as word from {numbers(4000)}""")
    project.rules(
        rule("expression", value="cast(word as integer) < 3000", row_filter="word <> 'x'"),
        rule("expression", value="id < 100 or random() < 0.5"),
        rule("between", "id", max=99, row_filter="random() < 0.5"),
        rule("matches", "word", value="[0-9]+", row_filter="id >= 3990"),
        rule("not_null", "id"),
    )

    failed = {rule_id: counts[2] for rule_id, counts in check(project, "--key", "id", *CAP).counts.items()}

    assert (failed[1], failed[4], failed[5]) == (500, 5, 0)
    # Asked twice, about 975 would fail. These bounds are over 10 deviations from 1,950.
    assert 1600 < failed[2] < 2300 and 1600 < failed[3] < 2300


def test_an_override_covers_the_same_failing_rows_whichever_way_they_were_counted(duckdb_project):
    project = duckdb_project
    project.sql(f"create table main.incoming as select n as id, n from {numbers(100)}")
    project.rules(rule("between", "n", min=90), source="orders")
    gate(project, "orders", "key='id'")
    project.dbt("build")
    [(batch_id,)] = project.sql("select batch_id from main_dq.data_quality_batch")
    assert operation(project, "override", batch_id=batch_id, rule_ids=[1], reason="known", by="steward").status == 0

    assert project.dbt("run", "--select", "orders", *CAP).status == 0
    project.sql("update main.incoming set n = -1 where id = 80")
    assert project.dbt("run", "--select", "orders", *CAP).status == 1

    assert states(project, "orders")[1:] == ["PUBLISHED", "HELD_POST_STAGE"]


def test_repeated_integers_are_found_at_the_edges_of_their_types(project):
    edges = {"bigint": (-(2**63), 2**63 - 1), "smallint": (-(2**15), 2**15 - 1)}
    if project.engine == "duckdb":
        edges |= {"hugeint": (-(2**126), 2**126), "ubigint": (2**63, 2**64 - 1), "tinyint": (-128, 127)}
    columns = [[*ends, *ends, 63, 63, 0, 62, 64, 1, None, None] for ends in edges.values()]
    names = ", ".join(f"a_{kind} {kind}" for kind in edges)
    project.table("t", f"id integer, {names}", list(zip(range(12), *columns, strict=True)))
    project.rules(*(rule("unique", f"a_{kind}") for kind in edges))

    result = check(project, "--key", "id")

    assert list(failing_ids(project, result).values()) == [[0, 1, 2, 3, 4, 5]] * len(edges)
