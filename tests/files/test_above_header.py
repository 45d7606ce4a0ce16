"""What is above the header: a title is passed over, and a record is a fault however badly it is typed."""

import pytest
from files.test_other_formats import FIXED, workbook

TWO = {"a": "integer", "b": "integer"}
FIVE = {"a": "integer", "b": "date", "c": "text", "d": "text", "e": "text"}


def both_ways(read, line, columns):
    rows = [line.split(","), list(columns), ["1"]]
    text = f"{line}\n{','.join(columns)}\n1{',' * (len(columns) - 1)}\n"
    return read(text, columns), read(workbook(Data=rows), columns, name="data.xlsx")


@pytest.mark.parametrize(
    ("line", "columns"),
    [
        *((line, TWO) for line in ("7,oops", "oops,7", "7x,oops", "7, oops", "7,8,9", "7,")),
        *((line, FIVE) for line in ("7,2024-02-30", "7,oops,,,", "x7,oops,c,d,", "x7,2024-01-02,c")),
        ("bob, 1x, 2, 3", {"n": "text", "a": "integer", "b": "integer", "c": "integer"}),
    ],
)
def test_a_mistyped_or_ragged_record_is_a_fault(read, line, columns):
    for result in both_ways(read, line, columns):
        assert "Line 1 reads as a record" in result.fault


@pytest.mark.parametrize(
    ("line", "columns"),
    [
        *((line, TWO) for line in ("Sales", "Sales,", "Sales, March", "March 5, 2024", "Rows:,25")),
        *((line, FIVE) for line in ("Exported,2024-01-02,,,", "Supplier,Acme", "Sales, north, south, east, west")),
    ],
)
def test_a_title_is_passed_over(read, line, columns):
    for result in both_ways(read, line, columns):
        assert (result.fault, result.received, result.lines) == (None, 1, [3])


def test_fixed_width(read):
    def under(line):
        return read(f"{line}\na  b     c\n  1x     20240102\n", FIXED, type="fixed_width", header=True)

    for record in ("  7x     oops", "abcx     20240102", "  7x     20240102 more"):
        assert "Line 1 reads as a record" in under(record).fault
    for title in ("Daily report of sales, 2024", "20240102"):
        assert (under(title).fault, under(title).lines) == (None, [3])
