"""Files with several kinds of line, and control lines above a header."""

import gzip
import random
import re
from datetime import date
from decimal import Decimal

import pytest
from files.reading import read_tables
from files.workbooks import ods, ods_rows, zipped
from pydantic import ValidationError

from dqrun._config.settings import Settings
from dqrun._files import source

TYPES = {
    "header": {"when": "H", "columns": {"sent": {"type": "date", "format": "%d/%m/%Y"}}},
    "batch": {"when": "B", "columns": {"shop": "text"}},
    "sale": {"when": "S", "parent": "batch", "table": "sale", "columns": {"id": "integer", "amount": "decimal(8,2)"}},
    "note": {"when": "N", "parent": "sale", "table": "note", "columns": {"words": "text"}},
    "total": {"when": "T", "closes": "batch", "columns": {"total": "decimal(8,2)"}},
    "end": {"when": ["T", "END"], "columns": {"lines": "integer"}},
    "comment": {"when": "#"},
}
CLEAN = ["H,31/01/2024", "B,north", "S,1,2.50", 'N,"late, again"', "S,2,1.00", "T,3.50"]
CLEAN += ["B,south", "#,a remark", "S,3,4.00", "N,paid", "T,4.00", "T,END,12"]
# id, amount, then the batch's shop, total, number of records and line.
SALES = [(1, 2.5, "north", 3.5, 3, 2), (2, 1, "north", 3.5, 3, 2), (3, 4, "south", 4, 3, 7)]


@pytest.fixture
def tables(tmp_path):
    def write_and_read(content, types=TYPES, name="data.txt", **settings):
        text = "".join(f"{line}\n" for line in content) if isinstance(content, list) else content
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return read_tables(tmp_path / name, tmp_path, record_types=types, format=settings)

    return write_and_read


def sales(found):
    return [row[:2] + row[3:] for row in found["sale"].rows]


def notes(found):
    """With the id of the sale that each refers to."""
    ids = {row[2]: row[0] for row in found["sale"].rows}
    return [(ids.get(ref), words) for words, ref in found["note"].rows]


def changed(number, *lines):
    return [*CLEAN[: number - 1], *lines, *CLEAN[number:]]


def test_each_type_goes_to_its_table_or_gives_control_values(tables):
    found = tables(CLEAN)
    assert (sales(found), notes(found)) == (SALES, [(1, "late, again"), (3, "paid")])
    assert (found["sale"].lines, found["note"].lines) == ([3, 5, 9], [4, 10])
    counts = {"header": 1, "batch": 2, "sale": 3, "note": 2, "total": 2, "end": 1, "comment": 1}
    control = {"sent": "2024-01-31", "lines": "12", "records": "12"}
    control |= {f"{name}_records": str(count) for name, count in counts.items()}
    assert found["sale"].control == found["note"].control == control


def padded(line):
    return line + "," * (3 - line.replace("late,", "").count(","))


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + "\r\n".join(CLEAN),
        [line.replace(",", ";").replace("late;", "late,") for line in CLEAN],
        [line[0].lower() + line[1:].replace("END", "end") for line in CLEAN],
        [f'"{line[0]}"{line[1:]}' for line in CLEAN],
        [*map(padded, CLEAN), ",,,", ""],
    ],
    ids=["Windows", "semicolons", "lower case", "quoted codes", "from a spreadsheet"],
)
def test_however_it_is_saved(tables, content):
    found = tables(content)
    assert (sales(found), notes(found), found["sale"].rejects) == (SALES, [(1, "late, again"), (3, "paid")], [])


def test_a_delimiter_after_each_line_is_passed_over_also_in_a_tables_only_record(tables):
    found = tables([f"{line}," for line in changed(10)])
    assert (notes(found), found["note"].rejects) == ([(1, "late, again")], [])


def test_packed(tables):
    text = "\n".join(CLEAN)
    assert sales(tables(gzip.compress(text.encode()), name="data.txt.gz")) == SALES
    assert sales(tables(zipped({"data.txt": text}), name="data.zip")) == SALES


def test_a_value_may_have_a_line_that_looks_like_a_record(tables):
    found = tables(changed(4, 'N,"late', 'S,9,9"'), line_breaks_in_fields=True)
    assert (notes(found), found["sale"].lines) == ([(1, "late\nS,9,9"), (3, "paid")], [3, 6, 10])


def test_an_unknown_line_is_rejected_once_and_its_children_go_to_no_other_parent(tables):
    found = tables(changed(5, "X,2,1.00", "N,whose"))
    assert found["sale"].reasons == {5: "is of no declared record type"}
    assert found["note"].reasons == {6: "is of the type note, but no sale is open above it"}
    assert notes(found) == [(1, "late, again"), (3, "paid")]


def test_a_batch_that_has_lost_its_first_line_or_its_records_is_not_passed_over(tables):
    assert tables(changed(7))["sale"].reasons == {
        8: "is of the type sale, but no batch is open above it",
        10: "is of the type total, but no batch is open above it",
    }
    assert tables(CLEAN[:8] + CLEAN[10:])["sale"].reasons == {7: "opens a batch that has no records"}


def test_a_bad_value_of_a_batch_rejects_each_of_its_rows(tables):
    found = tables(changed(6, "T,lots"))["sale"]
    assert (found.reasons, found.lines) == (dict.fromkeys([3, 5], "total: 'lots' is not a number"), [9])


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        (changed(6), "The batch on line 2 has no total before line 6."),
        (CLEAN[:10], "The batch on line 7 has no total before the file ends."),
        (CLEAN[:11], "The file has no end line."),
        (changed(1, "?,31/01/2024"), "The file has no header line, and 1 line of no declared record type."),
        (CLEAN + CLEAN, "Lines 1 and 13 are both a header, and a file has one."),
        (changed(1, "H,31/02/2024"), "The header on line 1 cannot be read: sent: '31/02/2024' is not a real date"),
        (changed(7, "B,south,east"), "The batch on line 7 cannot be read: has 3 fields, expected 2"),
        (["id,amount", "1,2"], "Line 1, 'id,amount', and those below it are of no declared record type."),
        (["<?xml version='1.0'?>", "<a/>"], "XML"),
        (["", " "], "The file has only blank lines."),
    ],
)
def test_faults_of_the_whole_file(tables, lines, fault):
    assert fault in tables(lines)["sale"].fault


FIXED = {
    "day": {"when": "1", "columns": {"day": {"type": "date", "format": "%y%m%d", "start": 2, "width": 6}}},
    "pay": {
        "when": {1: "6", 7: "P"},
        "parent": "day",
        "table": "pay",
        "columns": {"amount": {"type": "decimal(5,2)", "implied_decimals": 2, "start": 2, "width": 5}}
        | {"kind": {"width": 1}},
    },
    "filler": {"when": "9999999"},
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", ""])
@pytest.mark.parametrize("block", [9, 1 << 20])
def test_fixed_width_with_or_without_line_ends(tables, monkeypatch, line_end, block):
    monkeypatch.setattr(source, "BLOCK_BYTES", block + len(line_end))
    text = line_end.join(["1240131", "600250P", "600100X", "1240201", "612345P", "9999999"])
    found = tables(text, FIXED, type="fixed_width", record_length=7)["pay"]
    assert found.rows == [(Decimal("2.50"), "P", date(2024, 1, 31), 1), (Decimal("123.45"), "P", date(2024, 2, 1), 4)]
    assert (found.lines, found.reasons) == ([2, 5], {3: "is of no declared record type"})


def random_file(rng):
    lines, expected_sales, expected_notes = ["H,31/01/2024"], [], []
    for shop in range(rng.randint(1, 6)):
        start, own = len(lines) + 1, []
        lines.append(f"B,shop {shop}")
        for _ in range(rng.randint(1, 5)):
            own.append((len(lines), Decimal(rng.randint(0, 999)).scaleb(-2)))
            lines.append("S,{},{}".format(*own[-1]))
            for _ in range(rng.choice([0, 0, 1, 3])):
                expected_notes.append((own[-1][0], f"é{len(lines)}"))
                lines.append(f"N,{expected_notes[-1][1]}")
        total = sum(amount for _, amount in own)
        expected_sales += [(*sale, f"shop {shop}", total, len(lines) - start, start) for sale in own]
        lines.append(f"T,{total}")
    return [*lines, f"T,END,{len(lines) + 1}"], expected_sales, expected_notes


@pytest.mark.parametrize("seed", range(15))
def test_any_nesting_reads_back_exactly(tables, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(source, "BLOCK_BYTES", rng.choice([23, 101, 1 << 20]))
    monkeypatch.setattr("dqrun._files.lines.MAX_LINES_ABOVE_HEADER", 1)
    lines, *expected = random_file(rng)
    found = tables(lines)
    assert [sales(found), notes(found)] == expected


@pytest.mark.parametrize("seed", range(30))
def test_damage_loses_no_record(tables, seed):
    """Each line is a row or a reject of exactly one table, or else a control line."""
    rng = random.Random(seed)
    lines = random_file(rng)[0]
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(lines))
        lines[at : at + 1] = rng.choice([[], [lines[at]] * 2, ["?" + lines[at]], [lines[at] + ",x"], [lines[at - 1]]])
    found = tables(lines).values()
    accounted = [line for reading in found for line in (*reading.lines, *reading.reasons)]
    data = {number for number, line in enumerate(lines, 1) if line[0] not in "HBT"}
    assert any(reading.fault for reading in found) or (data <= set(accounted) and len(set(accounted)) == len(accounted))


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"sale": TYPES["sale"] | {"parent": "note"}}, "note is no type above it that opens a group"),
        ({"comment": {"when": "h"}}, "record types header and comment have the same `when`"),
        ({"comment": {"when": 5}}, "in quotes"),
        ({"total": TYPES["total"] | {"columns": {"shop": "text"}}}, "the name shop would stand for two values"),
        ({"note": TYPES["note"] | {"table": "sale"}}, "two entries of record_types have the table sale"),
        ({"note": TYPES["note"] | {"table": None}}, "its values would go nowhere"),
        ({"note": TYPES["note"] | {"key": "id"}}, "table note: key names id"),
    ],
)
def test_settings_that_cannot_work_are_refused(change, problem):
    with pytest.raises(ValidationError, match=re.escape(problem)):
        Settings.model_validate({"feeds": {"any": {"record_types": TYPES | change}}})


ABOVE = {"above_header": [r"Account: (?P<account>\d+)", r"Opening,(?P<opening>.+)"], "trailer": r"Rows,(?P<rows>\d+)"}


def test_control_values_from_lines_above_the_header(read):
    found = read("\nAccount: 007,,\n,,\nOpening,12.50,\nA title\na,b,c\n1,x,\nRows,1\n", control=ABOVE)
    assert (found.control, found.rows, found.lines) == (
        {"account": "007", "opening": "12.50", "rows": "1"},
        [(1, "x", None)],
        [7],
    )
    assert read("Rows,2\n1\n2\n", {"a": "integer"}, control={"above_header": "Rows,.*"}, header=False).lines == [2, 3]
    missing = read("Account: 7\na,b,c\n1,x,\nRows,1\n", control=ABOVE)
    assert missing.fault.startswith("The control line above the header is missing: line 2, 'a,b,c', does not match")


def test_control_values_from_rows_above_a_sheets_header(read):
    book = ods(data=ods_rows(("Account:", "007"), ("a", "b"), ("1", "x")))
    found = read(book, {"a": "integer", "b": "text"}, "data.ods", control={"above_header": ABOVE["above_header"][0]})
    assert (found.control, found.rows) == ({"account": "007"}, [(1, "x")])
