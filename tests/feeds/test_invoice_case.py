"""The invoice example, from landing to publication."""

import csv
import hashlib
from decimal import Decimal

import pytest
from support.project import SHARED_DATA, rule

RESULTS = """
    select data_quality_rule_id, table_row_identifier, data_value, pass_fail_override_code, pass_count, fail_count
    from main_dq.data_quality_rule_results where batch_id = '{}' order by 1, 2
"""


@pytest.mark.thrift
@pytest.mark.conformance
def test_held_overridden_published_and_refused_a_second_time(project):
    project.use_example()
    delivered = (project.path / "landing/Invoice_202001.dat").read_text()

    held = project.dqrun("run", "--json")
    batch_id = held.batch["batch_id"]
    assert (held.status, held.batch["state"]) == (1, "HELD_POST_STAGE")
    assert held.batch["rows"] == {"received": 5, "published": 0, "quarantined": 0, "rejected": 0}
    assert [each["rule_id"] for each in held.batch["rules"] if each["blocking"]] == [3]
    six_rows = [
        (1, "0", "5", "P", 5, 0),
        (2, "0", "0", "P", 1, 0),
        (3, "300", "2007-03-04", "F", 0, 0),
        (3, "400", "2007-03-05", "F", 0, 0),
        (3, "500", "2007-03-06", "F", 0, 0),
        (4, "0", None, "F", 2, 3),
    ]
    assert project.sql(RESULTS.format(batch_id)) == six_rows
    assert "invoice" not in project.tables("main")
    assert project.dqrun("resume", batch_id).status == 1

    assert project.dqrun("override", batch_id, "--rule", 3, "--reason", "agreed", "--by", "steward").status == 0
    assert project.sql(RESULTS.format(batch_id)) == [(*r[:3], "O" if r[0] == 3 else r[3], *r[4:]) for r in six_rows]

    resumed = project.dqrun("resume", batch_id, "--json")
    assert (resumed.status, resumed.batch["state"], resumed.batch["rows"]["published"]) == (0, "PUBLISHED", 5)
    assert project.sql("select invoiceid, total, _dq_line, _dq_batch_id from main.invoice order by 1") == [
        (100, Decimal("13.86"), 2, batch_id),
        (200, Decimal("0.99"), 3, batch_id),
        (300, Decimal("1.98"), 4, batch_id),
        (400, Decimal("1.98"), 5, batch_id),
        (500, Decimal("3.96"), 6, batch_id),
    ]
    validated = (project.path / "outbox/Invoice_202001.csv").read_text()
    assert validated == delivered.replace("|", ",")
    assert (project.path / "outbox/Invoice_202001.ctl").read_text().splitlines()[1].split(",") == [
        "Invoice_202001.csv", "5", hashlib.sha256(validated.encode()).hexdigest(), "Invoice_202001.dat", batch_id,
    ]  # fmt: skip
    assert (project.path / "archive/invoice" / batch_id / "Invoice_202001.dat").read_text() == delivered
    assert list((project.path / "landing").iterdir()) == []

    again = project.use_example().dqrun("run", "--json")
    assert (again.status, again.batch["state"]) == (1, "HELD_PRE_STAGE")
    assert again.counts == {1: ("P", 5, 0), 2: ("F", 0, 1)}
    assert [name for name in project.tables("main_dq") if name.startswith(("dqrun_stage", "dqrun_flagged"))] == []
    assert project.sql("select count(*) from main.invoice") == [(5,)]


def test_rules_on_the_control_count_and_total(project):
    project.use_example()
    with (project.path / "seeds/data_quality_rule.csv").open("a") as seed:
        seed.write("6,Count,,GATING,,,,,,,row_count,control.DataFileCount,,,,,\n")
        seed.write("7,Total,,GATING,,,,Total,,,sum,control.TotalAmount,,,,,\n")
        seed.write("8,Name,,GATING,,,,,,,file_name,control.DataFileName,,,,,\n")
    with (project.path / "seeds/data_quality_rule_execute.csv").open("a") as seed:
        seed.write("Invoice,6,POST_STAGE,,\nInvoice,7,POST_STAGE,,\nInvoice,8,PRE_STAGE,,\n")

    project.edit("landing/invoice.ctl", "5|2007-01-11|2007-02-28|22.77", "6|2007-01-11|2007-03-06|22.87")
    wrong = project.dqrun("run", "invoice", "landing/Invoice_202001.dat", "--json")
    assert [(r["rule_id"], r["expected"], r["actual"]) for r in wrong.batch["rules"] if r["verdict"] == "F"] == [
        (6, "6", "5"),
        (7, "22.87", "22.77"),
    ]

    project.edit("landing/invoice.ctl", "6|2007-01-11|2007-03-06|22.87", "5|2007-01-11|2007-03-06|22.77")
    right = project.dqrun("run", "--json")
    assert (right.status, right.batch["rows"]["published"]) == (0, 5)
    assert {verdict for verdict, _, _ in right.counts.values()} == {"P"}
    assert project.sql("select state from main_dq.data_quality_batch order by started_at") == [
        ("SUPERSEDED",),
        ("PUBLISHED",),
    ]


@pytest.mark.skipif(not SHARED_DATA.is_dir(), reason="the public Chinook files are not beside the repository")
@pytest.mark.not_on("spark", reason="The smaller invoice cases take the same steps.")
@pytest.mark.slow
def test_chinook_invoices_publish_whole_and_are_held_when_a_cent_off(project):
    source = SHARED_DATA / "chinook/Invoice.csv"
    header, *records = csv.reader(source.read_text(encoding="utf-8").splitlines())
    types = {"InvoiceId": "integer", "InvoiceDate": "timestamp", "Total": "decimal(10,2)"}
    feed = {
        "files": "landing/*.csv",
        "columns": dict.fromkeys(header, "text") | types,
        "control": {"file": "{stem}.ctl"},
    }
    project.settings(feeds={"test": feed})
    project.rules(rule("row_count", value="control.Rows", step="PRE_STAGE"), rule("sum", "Total", value="control.Sum"))

    for total, expected in (("2328.61", (1, "HELD_POST_STAGE")), ("2328.60", (0, "PUBLISHED"))):
        project.write("landing/Invoice.csv", source.read_bytes())
        project.write("landing/Invoice.ctl", f"Rows,Sum\n412,{total}\n")
        result = project.dqrun("run", "--json")
        assert (result.status, result.batch["state"]) == expected
    published = project.sql(f"select {', '.join(header)} from main.test order by _dq_line")
    assert [["" if value is None else str(value) for value in row] for row in published] == records
