"""`suggest` gives feeds and rules that work unedited."""

import pytest
from support.project import SHARED_DATA, rule

import dqrun

CHINOOK = SHARED_DATA / "chinook"
ORDERS = "OrderId;Zip;Day;Amount;Status;Email;=Note\n" + "".join(
    f"{n};{10000 + n};{n % 28 + 1:02}.03.2024;{n},50;{'open' if n % 2 else 'a|b'};c{n}@example.com;x\n"
    for n in range(1, 41)
)


def failed_rules(batch):
    return {each["rule_name"]: each["fail_count"] for each in batch["rules"] if each["verdict"] != "P"}


@pytest.mark.not_on("spark", reason="It is about writing dqrun.yml and the seeds, which Python does.")
@pytest.mark.slow
def test_a_written_feed_publishes_its_sample_and_leaves_the_rest_alone(project):
    project.use_example()
    project.write("dqrun.yml", "# ours\n" + (project.path / "dqrun.yml").read_text() + "\n# kept\narchive: old\n")
    project.write("landing/Orders_2024-03.csv", ORDERS)
    names = ["dqrun.yml", "seeds/data_quality_rule.csv", "seeds/data_quality_rule_execute.csv"]
    before = [(project.path / name).read_text() for name in names]

    written = project.dqrun("suggest", "landing/Orders_2024-03.csv", "--write", "--json").json
    assert written["written"] == names
    assert written["feed"] == {
        "files": "landing/Orders_[0-9]*.csv",
        "format": {"delimiter": ";", "decimal": ","},
        "key": "OrderId",
        "columns": {"OrderId": "integer", "Zip": "text", "Day": {"type": "date", "format": "%d.%m.%Y"}}
        | {"Amount": "decimal(18,2)", "Status": "text", "Email": "text"}
        | {"note": {"type": "text", "source": "=Note"}},
    }
    settings, rules, assignments = [(project.path / name).read_text() for name in names]
    head, tail = before[0].split("\n# kept")
    assert settings.startswith(head) and settings.endswith("\n# kept" + tail)
    assert rules.startswith(before[1]) and assignments.startswith(before[2]) and "=Note" not in rules

    damaged = ORDERS.replace("\n2;10002;", "\n1;;").replace(";3,50;open;c3@", ";-3,50;opne;c3")
    project.write("landing/Orders_2024-04.csv", damaged)
    sound, caught = project.dqrun("run", "orders", "--json").json["batches"]
    assert (sound["state"], sound["rows"]["published"], failed_rules(sound)) == ("PUBLISHED", 40, {})
    assert [each["rule_id"] for each in sound["rules"]] == list(range(6, 25))
    assert failed_rules(caught) == {
        "OrderId is unique": 2,
        "Zip is present": 1,
        "Amount is in range": 1,
        "Status is a known value": 1,
        "Email is a valid email": 1,
    }


def test_it_only_prints_by_default_and_never_adds_a_feed_twice(duckdb_project):
    project = duckdb_project
    project.settings(feeds={"orders": {"files": "landing/orders.csv", "columns": {"a": "text"}}})
    project.write("orders.csv", ORDERS)
    files = [project.path / "dqrun.yml", *(project.path / "seeds").iterdir()]
    before = [path.read_bytes() for path in files]

    printed = project.dqrun("suggest", "orders.csv")
    assert printed.status == 0
    assert printed.out.startswith("# dqrun.yml\nfeeds:\n  orders_2:\n    files: landing/orders.csv\n")
    assert "\n4,OrderId is unique,,PASSIVE,,,,OrderId,,,unique,,,,,,\n" in printed.out
    refused = project.dqrun("suggest", "orders.csv", "--write")
    assert (refused.status, "orders already takes landing/orders.csv" in refused.err) == (2, True)
    assert "There is no file odrers.csv" in project.dqrun("suggest", "odrers.csv").err
    assert [path.read_bytes() for path in files] == before

    project.write("dqrun.yml", "feeds: {old: {columns: {a: text}}}\n")
    with pytest.raises(dqrun.DqrunError, match="paste it"):
        dqrun.suggest(project.path / "orders.csv", write=True, project_dir=project.path)
    assert [path.read_bytes() for path in files[1:]] == before[1:]


def test_rules_for_a_relation(project):
    rows = [
        (n, "ab"[n % 2], n - 5.5, f"2024-01-{n:02} 10:00:00", None if n == 3 else True, "12:00") for n in range(1, 26)
    ]
    other = "binary" if project.engine == "spark" else "time"
    columns = f"id integer, kind text, amount decimal(9,2), sold timestamp, paid boolean, at_ {other}"
    project.table("sales", columns, rows)
    project.rules(rule("unique", "id", id=39), rule("Not Null", "KIND", id=40), source="sales")

    written = project.dqrun("suggest", "main.sales", "--write", "--json").json
    assert written["written"] == ["seeds/data_quality_rule.csv", "seeds/data_quality_rule_execute.csv"]
    assert [(row["check_name"], row.get("data_name")) for row in written["rows"]["data_quality_rule"]] == [
        ("row_count", None),
        *[("not_null", "id"), ("between", "id"), ("in_set", "kind")],
        *[("not_null", "amount"), ("between", "amount"), ("not_null", "sold"), ("between", "sold")],
        *[("not_null", "at_"), ("anomaly", None), ("schema_change", None)],
    ]
    checked = project.dqrun("check", "sales", "main.sales", "--json")
    assert (list(checked.counts), failed_rules(checked.batch)) == (list(range(39, 52)), {})


@pytest.mark.skipif(not CHINOOK.is_dir(), reason="the Chinook files are not here")
@pytest.mark.slow
def test_chinook_publishes_unedited_and_a_damaged_copy_is_caught(duckdb_project):
    project = duckdb_project
    damage = {
        "Customer.csv": ("2,Leonie,", "1,,"),
        "Invoice.csv": ("2,4,2021-01-02", "2,4,2021-02-30"),
        "InvoiceLine.csv": ("\n2,1,4,0.99,1", "\n2,1,4,-0.99,100"),
    }
    for name in damage:
        project.write(f"landing/{name}", (CHINOOK / name).read_bytes())
        assert project.dqrun("suggest", f"landing/{name}", "--write").status == 0
    *notes, verdict = project.dqrun("lint").out.splitlines()
    assert verdict == "No faults."
    # One sample cannot show whether a key is unique across files, so lint asks.
    assert ["is unique), rule_scope_code: it is blank" in note for note in notes] == [True] * 3

    batches = project.dqrun("run", "--json").json["batches"]
    assert [(b["data_source"], b["rows"]["published"], failed_rules(b)) for b in batches] == [
        ("customer", 59, {}),
        ("invoice", 412, {}),
        ("invoice_line", 2240, {}),
    ]
    assert project.sql("select billingpostalcode from main.invoice where invoiceid = 2") == [("0171",)]
    assert project.sql("select postalcode from main.customer where customerid = 4") == [("0171",)]

    for name, (old, new) in damage.items():
        project.write(f"landing/{name}", (CHINOOK / name).read_text(encoding="utf-8").replace(old, new, 1))
    assert [(b["state"], failed_rules(b)) for b in project.dqrun("run", "--json").json["batches"]] == [
        ("PUBLISHED", {"CustomerId is unique": 2, "FirstName is present": 1}),
        ("HELD_PRE_STAGE", {"Layout (built in)": 1}),
        ("PUBLISHED", {"UnitPrice is in range": 1, "Quantity is in range": 1}),
    ]
