"""The examples of suppliers' files give their known answers, and so do public files of those kinds."""

import zipfile
from decimal import Decimal

import pytest
from files.test_public_files import DATA
from files.workbooks import zipped
from support.project import rule

needs_public_files = pytest.mark.skipif(not DATA.is_dir(), reason="the public test files are not in ../shared/data")


@pytest.mark.slow
def test_the_statement_example(duckdb_project):
    project = duckdb_project.use_example("statement")
    assert project.dbt("seed").status == 0
    path = project.path / "landing/statement_20240304.xml"
    result = project.dqrun("run", "statement", path, "--json")
    assert result.batch["state"] == "PUBLISHED", result.text
    assert project.sql(
        "select statement_id, side, sum(amount) from main.statement_entry group by 1, 2 order by 1, 2"
    ) == [
        ("CARD-012", "DBIT", Decimal("75.25")),
        ("CURRENT-045", "CRDT", Decimal("1250.00")),
        ("CURRENT-045", "DBIT", Decimal("824.90")),
    ]
    held = project.dqrun("run", "statement", project.write("changed.xml", path.read_text().replace("820.40", "820.04")))
    assert held.status == 1 and "CURRENT-045" in held.out and "CARD-012" not in held.out, held.text


def blocking(result):
    return [each["rule_id"] for batch in result.json["batches"] for each in batch["rules"] if each["blocking"]]


def test_the_timetable_example(duckdb_project):
    result = duckdb_project.use_example("timetable").dqrun("run", "--json")
    assert [(batch["table_name"], batch["rows"]["published"]) for batch in result.json["batches"]] == [
        ("route", 2),
        ("stop", 3),
        ("departure", 4),
    ]


@pytest.mark.slow
def test_the_ach_example(project):
    project.use_example("ach")
    text = (project.path / "landing/payments_20240304.ach").read_text()
    assert project.dqrun("run").status == 0
    assert project.sql("select batch_number, sum(amount) from main.ach_entry group by 1 order by 1") == [
        (1, Decimal("2803.25")),
        (2, Decimal("12819.99")),
    ]
    joined = "select receiver_name from main.ach_entry join main.ach_addenda using (entry_ref)"
    assert project.sql(joined) == [("CUSTOMER 2041",)]

    lines = text.splitlines(keepends=True)
    for name, content, expected in [
        ("an amount", text.replace("0000184250", "0000184251"), [5, 11]),
        ("a bank", text.replace("63209100001", "6320910000X"), [3, 9]),
        ("no addenda", "".join(lines[:7] + lines[8:]), [2, 8, 14]),
        ("no batch", "".join(lines[:1] + lines[5:]), [7, 8, 9, 11]),
        ("cut off", "".join(lines[:10]), [0, 0]),
    ]:
        result = project.dqrun("run", "ach", project.write(f"{name}.ach", content), "--json")
        assert (result.status, blocking(result)) == (1, expected), name
    assert project.sql("select count(*) from main.ach_entry") == [(4,)]


@needs_public_files
@pytest.mark.slow
def test_a_public_ach_file(postgres_project):
    project = postgres_project.use_example("ach")
    (path,) = DATA.glob("ach/*.ach")
    changed = project.write("changed.ach", path.read_text().replace("0100000000", "0100000001", 1))
    assert blocking(project.dqrun("run", "ach", changed, "--json")) == [5, 11]
    assert project.dqrun("run", "ach", path).status == 0
    totals = "count(*), count(distinct batch_line), sum(amount), max(control_debits), max(control_hash)"
    assert project.sql(f"select {totals} from main.ach_entry") == [(3, 1, 4_000_000, 2_000_000, 69414030)]
    filler = "select distinct field_value from main_dq.dqrun_ledger_control where field_name = 'filler_records'"
    assert project.sql(filler) == [("3",)]


@needs_public_files
@pytest.mark.slow
def test_a_public_market_report(postgres_project):
    project, report = postgres_project, ["DISPATCH", "UNIT_SCADA", "1"]
    moment = {"type": "timestamp", "format": "%Y/%m/%d %H:%M:%S"}
    types = {
        "comment": {"when": "C"},
        "names": {"when": ["I", *report, "SETTLEMENTDATE", "DUID", "SCADAVALUE"]},
        "data": {
            "when": ["D", *report],
            "table": "scada",
            "columns": {"at": moment, "id": "text", "mw": "decimal(12,6)"},
        },
        "end": {"when": ["C", "END OF REPORT"], "columns": {"lines": "integer"}},
    }
    project.settings(feeds={"aemo": {"record_types": types}})
    project.rules(rule("aggregate", value="control.records = control.lines"), source="aemo")
    (path,) = DATA.glob("aemo/*.zip")
    with zipfile.ZipFile(path) as archive:
        lines = archive.read(archive.namelist()[0]).decode().splitlines(keepends=True)
    short = project.write("short.zip", zipped({"report.csv": "".join(lines[:5] + lines[6:])}))
    assert blocking(project.dqrun("run", "aemo", short, "--json")) == [1]
    assert project.dqrun("run", "aemo", path).status == 0
    assert project.sql("select count(*), sum(mw) from main.scada") == [(390, Decimal("17941.759438"))]
