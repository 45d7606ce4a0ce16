"""The tables of one delivery are judged together, and published together or not at all."""

import csv

import pytest
from feeds import sheets
from feeds.orders import landing, work_tables
from feeds.timetable import DEPARTURES, ROUTES, STOPS, all_are, by_table, deliver, published, set_up, states
from files.workbooks import ods, ods_rows
from support.project import rule

FIRST = [[(1,), (2,)], [("HBR",), ("MKT",)], [("07:00",), ("07:15",)]]


@pytest.mark.conformance
@pytest.mark.slow
def test_no_table_is_replaced_while_another_is_held(project):
    set_up(project)
    deliver(project, 1)
    first = project.dqrun("run", "--json")
    assert (states(first), published(project)) == (all_are("PUBLISHED"), FIRST), first.text

    # The published table has route 2, but the one that would replace it has not.
    deliver(project, 2, routes=["1,Harbour line"], departures=[*DEPARTURES, "1,MKT,07:12"])
    held = project.dqrun("run", "--json")
    route, _, departure = by_table(held).values()
    assert (held.status, states(held), published(project)) == (1, all_are("HELD_POST_STAGE"), FIRST)
    assert [(each["rule_id"], each["fail_count"]) for each in departure["rules"]] == [(4, 1), (5, 0)]
    assert route["reason"] == f"It waits for batch {departure['batch_id']} (departure) of its set."
    assert (route["next_commands"], departure["set_id"]) == ([], route["batch_id"])
    assert states(project.dqrun("resume", route["batch_id"], "--json")) == all_are("HELD_POST_STAGE")

    assert project.dqrun("override", departure["batch_id"], "--rule", 4, "--quarantine", "--reason", "gone").status == 0
    assert states(project.dqrun("resume", route["batch_id"], "--json")) == all_are("PUBLISHED")
    assert (published(project), work_tables(project)) == ([[(1,)], FIRST[1], [("07:00",), ("07:12",)]], [])


@pytest.mark.slow
def test_a_parent_that_is_set_aside_cannot_leave_orphans(project):
    set_up(project)
    project.edit("seeds/data_quality_rule.csv", "stop_id,unique,", "stop_name,not_null,")
    deliver(project, 1, stops=["HBR,Harbour", "MKT,"], departures=[*DEPARTURES, "2,HBR,08:00"])
    _, stop, departure = (each["batch_id"] for each in by_table(project.dqrun("run", "--json")).values())
    assert project.dqrun("override", stop, "--rule", 3, "--quarantine", "--reason", "no name").status == 0
    again = project.dqrun("resume", stop, "--json")
    assert (states(again), by_table(again)["departure"]["reason"]) == (all_are("HELD_POST_STAGE"), "Rule 5 failed.")
    assert project.dqrun("override", departure, "--rule", 5, "--quarantine", "--reason", "its stop").status == 0
    assert project.dqrun("resume", departure).status == 0
    assert published(project) == [[(1,), (2,)], [("HBR",)], [("07:00",), ("08:00",)]]

    # A repair is judged against the published tables, so the parent must come first.
    (row,) = sheets.exported(project, departure)
    assert sheets.repair(project, departure, [row]).status == 1
    (lost,) = sheets.exported(project, stop)
    assert sheets.repair(project, stop, [lost | {"stop_name": "Market"}]).status == 0
    assert sheets.repair(project, departure, sheets.exported(project, departure)).status == 0
    assert published(project)[1:] == [FIRST[1], [("07:00",), ("07:15",), ("08:00",)]]


@pytest.mark.slow
def test_dropped_rows_take_those_that_refer_to_them_along(project):
    set_up(project).rules(
        rule("references", "route_id", value="departure.route_id", table_name="route", type="DROP"),
        rule("not_null", "stop_name", table_name="stop", type="DROP"),
        rule("references", "stop_id", value="stop.stop_id", table_name="departure", type="DROP"),
        source="Timetable",
    )
    deliver(project, 1, stops=["HBR,Harbour", "MKT,"])
    result = project.dqrun("run", "--json")
    assert [batch["rows"]["quarantined"] for batch in result.json["batches"]] == [1, 1, 1], result.text
    assert published(project) == [[(1,)], [("HBR",)], [("07:00",)]]


@pytest.mark.slow
def test_a_set_is_given_up_superseded_and_withdrawn_whole(project):
    set_up(project)
    deliver(project, 1)
    deliver(project, 2, stops=[None])
    *_, route, stop, departure = project.dqrun("run", "--json").json["batches"]
    assert stop["reason"].startswith("No file in the zip matches format.member, stops.csv.")
    assert route["reason"] == f"It cannot be published without batch {stop['batch_id']} (stop) of its set."
    assert project.dqrun("resume", route["batch_id"]).status == 1
    assert states(project.dqrun("abandon", departure["batch_id"], "--reason", "cut", "--json")) == all_are("ABANDONED")

    deliver(project, 3, routes=ROUTES[:1])
    held = by_table(project.dqrun("run", "--json"))
    deliver(project, 3, routes=ROUTES[:1], stops=STOPS[:1], departures=["1,HBR,09:00"])
    corrected = by_table(project.dqrun("run", "--json"))
    assert states(project.dqrun("show", held["stop"]["batch_id"], "--json")) == all_are("SUPERSEDED")
    assert published(project) == [[(1,)], [("HBR",)], [("09:00",)]]

    withdrawn = project.dqrun("withdraw", corrected["stop"]["batch_id"], "--reason", "wrong", "--json")
    assert (states(withdrawn), published(project), work_tables(project)) == (all_are("WITHDRAWN"), FIRST, [])


ORDERS = {
    "head": {"columns": {"id": "integer", "total": "integer"}, "key": "id", "publish": {"mode": "merge"}},
    "line": {"columns": {"id": "integer", "amount": "integer"}, "file": "lines_*.csv"},
}
ORDER_RULES = [
    rule("new_file", step="PRE_STAGE"),
    rule("aggregate", value="sum(total) = (select sum(l.amount) from staged.line as l)", table_name="head"),
    rule("references", "id", value="head.id", table_name="line"),
]


def test_files_with_one_stem_wait_for_each_other_and_share_a_receipt(project):
    project.rules(*ORDER_RULES, source="orders")
    project.settings(feeds={"orders": {"files": "landing/heads_*.csv", "tables": ORDERS, "receipt": "out/{stem}.csv"}})
    project.write("landing/heads_1.csv", "id,total\n1,5\n")
    early = project.dqrun("run", "--json")
    assert [each["reason"] for each in early.json["waiting"]] == ["its line data file lines_1.csv is missing"]
    project.write("landing/lines_1.csv", "id,amount\n1,2\n1,3\n")
    # A line may refer to a head that is published already, and staged.line has only this delivery's rows.
    project.write("landing/heads_2.csv", "id,total\n2,7\n")
    project.write("landing/lines_2.csv", "id,amount\n2,6\n1,1\n")
    result = project.dqrun("run", "--json")
    assert (result.status, result.json["unmatched"], landing(project)) == (0, [], []), result.text
    assert [[each["rule_id"] for each in batch["rules"]] for batch in result.json["batches"]] == [[1, 2], [3]] * 2
    assert project.sql("select id, sum(amount) from main.line group by id order by id") == [(1, 6), (2, 6)]
    (folder,) = (project.path / "archive/orders").glob(result.json["batches"][1]["set_id"])
    assert sorted(path.name for path in folder.iterdir()) == ["heads_1.csv", "lines_1.csv"]
    with (project.path / "out/heads_2.csv").open() as receipt:
        said = [row[4] for row in csv.reader(receipt) if row[0] == "table" or row[3] == "published"]
    assert said == ["head", "1", "line", "2"]


@pytest.mark.slow
def test_an_error_in_one_table_publishes_none_and_is_tried_again_whole(project):
    project.rules(*ORDER_RULES, source="orders")
    tables = {"line": {"columns": ORDERS["line"]["columns"]}, "head": ORDERS["head"] | {"file": "{stem}.heads.csv"}}
    project.settings(feeds={"orders": {"files": "landing/*.csv", "tables": tables}})
    project.write("landing/a.csv", "id,amount\n1,5\n")
    project.write("landing/a.heads.csv", "id,total\n1,2\n1,3\n")
    for _ in range(2):
        failed = project.dqrun("run", "--json")
        assert (states(failed), len(failed.json["errors"])) == ({"line": "ERROR", "head": "ERROR"}, 1)
    assert "Table head: Cannot merge on id" in failed.json["errors"][0]
    assert ("line" in project.tables("main"), landing(project)) == (False, ["a.csv", "a.heads.csv"])
    project.write("landing/a.heads.csv", "id,total\n1,5\n")
    assert project.dqrun("run").status == 0
    # With no date in its name, that may have been the next delivery.
    assert project.dqrun("abandon", by_table(failed)["line"]["batch_id"], "--reason", "corrected").status == 0
    assert project.sql("select table_name, state from main_dq.data_quality_batch order by started_at") == [
        ("line", "ABANDONED"),
        ("head", "ABANDONED"),
        ("line", "PUBLISHED"),
        ("head", "PUBLISHED"),
    ]
    assert project.dqrun("status").status == 0


@pytest.mark.slow
def test_the_sheets_of_a_workbook_and_trying_a_rule_on_them(duckdb_project):
    project = duckdb_project
    project.rules(*ORDER_RULES, source="orders")
    tables = {name: {"columns": table["columns"], "format": {"sheet": name}} for name, table in ORDERS.items()}
    project.settings(feeds={"orders": {"files": "landing/*.ods", "tables": tables}})
    book = ods(head=ods_rows(("id", "total"), (1, 5)), line=ods_rows(("id", "amount"), (1, 2), (1, 3)))
    project.write("landing/a.ods", book)
    assert project.dqrun("run").status == 0
    assert project.sql("select id, amount from main.line order by 2") == [(1, 2), (1, 3)]

    project.rules(*ORDER_RULES, rule("between", "amount", max=2, table_name="line"), source="orders")
    tried = project.dqrun("try", "orders", "--json").json["batches"]
    assert [batch["would_be"] for batch in tried] == ["PUBLISHED", "HELD_POST_STAGE"]


def test_lint_knows_the_tables_of_a_set(duckdb_project):
    project = set_up(duckdb_project)
    assert project.dqrun("lint").out == "No faults.\n"
    project.edit("seeds/data_quality_rule.csv", "stop.stop_id", "stop.id")
    project.edit("seeds/data_quality_rule.csv", "route,route_id,unique", "routes,route_id,unique")
    faults = [fault["message"] for fault in project.dqrun("lint", "--json").json["faults"]]
    assert len(faults) == 2 and 'has no table "routes"' in faults[0] and 'stop has no column "id"' in faults[1]


def test_each_table_has_its_validated_file(duckdb_project):
    project = duckdb_project
    project.rules(*ORDER_RULES, source="orders")
    tables = {name: table | {"publish": {"file": f"out/{{stem}}_{name}.csv"}} for name, table in ORDERS.items()}
    project.settings(feeds={"orders": {"files": "landing/heads_*.csv", "tables": tables}})
    project.write("landing/heads_1.csv", "id,total\n1,5\n")
    project.write("landing/lines_1.csv", "id,amount\n1,5\n")
    # Nothing would ever take this one, or tell of it.
    project.write("landing/lines_2.csv", "id,amount\n2,6\n")
    result = project.dqrun("run", "--json")
    written = {path.name: path.read_text().split() for path in (project.path / "out").glob("*.csv")}
    assert written == {"heads_1_head.csv": ["id,total", "1,5"], "heads_1_line.csv": ["id,amount", "1,5"]}
    assert (result.status, result.json["unmatched"]) == (0, ["landing/lines_2.csv"])


SALES = {
    "shop": {"columns": {"id": "integer"}, "publish": {"mode": "replace"}},
    "sale": {"columns": {"id": "integer"}, "key": "id", "publish": {"mode": "merge"}, "file": "sales.csv"},
}


def deliver_sales(project, *ids):
    project.write("landing/shops.csv", "id\n1\n")
    project.write("landing/sales.csv", "".join(f"{each}\n" for each in ("id", *ids)))
    return project.dqrun("run", "--json")


@pytest.mark.slow
def test_the_next_delivery_is_no_new_try_because_its_first_file_is_the_same(duckdb_project):
    project = duckdb_project
    project.rules(rule("not_null", "id"), source="sales")
    project.settings(feeds={"sales": {"files": "landing/shops.csv", "tables": SALES}})
    failed = by_table(deliver_sales(project, 1, 1))["shop"]["batch_id"]
    assert states(deliver_sales(project, 2)) == {"shop": "PUBLISHED", "sale": "PUBLISHED"}
    # The archive has the only copy of the first day's sales.
    assert [failed in error for error in project.dqrun("status", "--json").json["errors"]] == [True]


@pytest.mark.slow
def test_a_held_set_blocks_one_whose_first_file_is_the_same(duckdb_project):
    project = duckdb_project
    project.rules(rule("between", "id", max=5), source="sales")
    project.settings(feeds={"sales": {"files": "landing/shops.csv", "tables": SALES, "on_hold": "block"}})
    held = by_table(deliver_sales(project, 9))["sale"]["batch_id"]
    waiting = deliver_sales(project, 2).json["waiting"]
    assert [each["reason"] for each in waiting] == [f"batch {held} must be resumed or abandoned first"]


@pytest.mark.slow
def test_a_held_set_is_not_out_of_date_because_one_of_its_files_came_again(duckdb_project):
    project = duckdb_project
    project.rules(rule("between", "id", max=5), source="sales")
    tables = SALES | {"shop": {"columns": {"id": "integer"}, "key": "id", "publish": {"mode": "merge"}}}
    project.settings(feeds={"sales": {"files": "landing/shops.csv", "tables": tables}})
    held = by_table(deliver_sales(project, 9))["sale"]["batch_id"]
    deliver_sales(project, 2)
    project.dqrun("override", held, "--rule", 1, "--reason", "right")
    assert states(project.dqrun("resume", held, "--json")) == {"shop": "PUBLISHED", "sale": "PUBLISHED"}
    assert project.sql("select id from main.sale order by 1") == [(2,), (9,)]


@pytest.mark.slow
def test_staged_rows_include_those_that_were_repaired(duckdb_project):
    project = duckdb_project
    project.rules(
        rule("not_null", "total", table_name="head", type="DROP"),
        rule("references", "id", value="head.id", table_name="line", type="DROP"),
        rule("expression", value="id in (select id from staged.head)", table_name="line"),
        source="orders",
    )
    project.settings(feeds={"orders": {"files": "landing/heads_*.csv", "tables": ORDERS}})
    project.write("landing/heads_1.csv", "id,total\n1,5\n2,\n")
    project.write("landing/lines_1.csv", "id,amount\n1,5\n2,6\n")
    head, line = (each["batch_id"] for each in project.dqrun("run", "--json").json["batches"])
    assert sheets.repair(project, head, [row | {"total": "6"} for row in sheets.exported(project, head)]).status == 0
    assert sheets.repair(project, line, sheets.exported(project, line)).status == 0
    assert project.sql("select id from main.line order by 1") == [(1,), (2,)]


@pytest.mark.slow
def test_no_override_is_offered_in_a_set_that_cannot_be_published(duckdb_project):
    project = set_up(duckdb_project)
    project.edit("dqrun.yml", "    tables:", "    receipt: out/receipt.csv\n    tables:")
    deliver(project, 1, routes=[*ROUTES, "x,Ring line"], stops=[None])
    route, stop, _ = project.dqrun("run", "--json").json["batches"]
    assert [[command.split()[1] for command in each["next_commands"]] for each in (route, stop)] == [["abandon"]] * 2
    assert ",outcome,UNUSABLE," in (project.path / "out/receipt.csv").read_text()
