import io
import random
import sys
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from struct import pack

import openpyxl
import pytest
import xlwt
from files.workbooks import LINKS, MAIN, edited, ods, wide, xlsb, xlsx

from dqrun._authoring.sample import sample_file
from dqrun._errors import DqrunError

DAY = date(2024, 1, 2)
COLUMNS = {"region": "text", "zip": "text", "day": "date", "amount": "decimal(10,2)"}
ROWS = [("North", "02134-1234", DAY, Decimal("12.5")), ("North", None, None, Decimal(-2))]


def workbook(rows, *merges, from_1904=False):
    """A cell is a value, or a value and its number format."""
    book, out = openpyxl.Workbook(), io.BytesIO()
    if from_1904:
        book.epoch = datetime(1904, 1, 1)
    for number, row in enumerate(rows, 1):
        for position, cell in enumerate(row, 1):
            written = book.active.cell(number, position, cell[0] if isinstance(cell, tuple) else cell)
            if isinstance(cell, tuple):
                written.number_format = cell[1]
    for merge in merges:
        book.active.merge_cells(merge)
    book.save(out)
    return out.getvalue()


def as_xlsx():
    first = ["North", (21341234, "00000-0000"), DAY, (12.5, '"$"#,##0.00')]
    return workbook([list(COLUMNS), first, [None, None, None, -2], ["#DIV/0!"]], "A2:A3", from_1904=True)


def as_xls():
    book, out = xlwt.Workbook(), io.BytesIO()
    sheet, hidden = book.add_sheet("Data"), book.add_sheet("Hidden")
    hidden.visibility = 1
    for position, name in enumerate(COLUMNS):
        sheet.write(0, position, name)
        hidden.write(0, position, name)
    sheet.write_merge(1, 2, 0, 0, "North")
    sheet.write(1, 1, 21341234, xlwt.easyxf(num_format_str="00000-0000"))
    sheet.write(1, 2, DAY, xlwt.easyxf(num_format_str="dd/mm/yy"))
    sheet.write(1, 3, 12.5)
    sheet.write(2, 3, -2)
    sheet.row(3).set_cell_error(0, 7)
    book.save(out)
    return out.getvalue()


def as_xlsb():
    blank = (1, 0, b"")
    rows = [
        [(7, 0, pack("<I", at)) for at in range(4)],
        [(6, 0, wide("North")), (2, 1, pack("<i", 21341234 << 2 | 2)), (5, 2, pack("<d", 45293))],
        [blank, blank, blank, (9, 0, pack("<d", -2))],
        [(11, 0, b"\7")],
    ]
    rows[1].append((2, 0, pack("<i", 1250 << 2 | 3)))
    return xlsb(rows, COLUMNS, ["00000-0000", "dd/mm/yy"], [(1, 2, 0, 0)])


def ods_cell(shown="", attributes=""):
    return f"<ta:table-cell {attributes}>{shown and f'<te:p>{shown}</te:p>'}</ta:table-cell>"


def ods_row(*cells, repeats=1):
    return f'<ta:table-row ta:number-rows-repeated="{repeats}">{"".join(cells)}</ta:table-row>'


def as_ods():
    header = ods_row(*map(ods_cell, COLUMNS))
    first = ods_row(
        ods_cell("No<te:span>rth</te:span>", 'ta:number-rows-spanned="2"'),
        ods_cell("02134-1234", 'of:value-type="float" of:value="21341234"'),
        ods_cell("02/01/24", 'of:value-type="date" of:date-value="2024-01-02"'),
        ods_cell("$12.50", 'of:value-type="currency" of:value="12.5"'),
    )
    gap = "<ta:covered-table-cell/>" + ods_cell("", 'ta:number-columns-repeated="2"')
    second = ods_row(gap, ods_cell("-2", 'of:value-type="float" of:value="-2"'))
    error = ods_row(ods_cell("#DIV/0!", 'ta:formula="of:=1/0" of:value-type="string" of:string-value=""'))
    padding = ods_row(ods_cell("", 'ta:number-columns-repeated="16384"'), repeats=1_000_000)
    return ods(Hidden=header, Data=header + first + second + error + padding)


KINDS = {"xlsx": as_xlsx, "xls": as_xls, "xlsb": as_xlsb, "ods": as_ods}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_workbook_reads_alike_whatever_its_name(read, kind):
    for name in (f"data.{kind}", "data.xls"):
        result = read(KINDS[kind](), COLUMNS, name)
        assert (result.fault, result.rows, result.lines) == (None, ROWS, [2, 3])
        assert result.reasons == {4: "region: is the Excel error #DIV/0!"}


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_workbook_never_raises(read, kind):
    whole, rng = KINDS[kind](), random.Random(kind)
    assert read(whole[: len(whole) // 3], COLUMNS, f"data.{kind}").fault
    for at in rng.sample(range(len(whole)), 15):
        read(whole[:at] + rng.randbytes(1) + whole[at + 1 :], COLUMNS, f"data.{kind}")


def test_a_text_column_has_codes_and_durations_as_shown_and_quantities_in_full(read):
    shown = {
        (2134, "00000"): "02134",
        (21341234, r"00000\-0000"): "02134-1234",
        (12345678, "000-00-0000"): "012-34-5678",
        (1234567890, "000-000"): "1234567-890",
        (1234567890, r"000\.000\.000\-00"): "012.345.678-90",
        (5551234, "[<=9999999]###-####;(###) ###-####"): "555-1234",
        (6175551234, "[<=9999999]###-####;(###) ###-####"): "(617) 555-1234",
        (42, '"INV-"0000'): "INV-0042",
        (42, '"No. "General'): "No. 42",
        (42, "00000;@"): "00042",
        (timedelta(hours=37.5), "[h]:mm:ss"): "37:30:00",
        (timedelta(hours=-1.5), "[hh]:mm"): "-01:30",
        (timedelta(seconds=3725.25), "[mm]:ss.00"): "62:05.25",
        (timedelta(seconds=3725), "[h]:mm"): "1:02:05",
        (time(13, 30), "h:mm AM/PM"): "13:30:00",
        (time(0, 0), "h:mm"): "00:00:00",
        (DAY, "d-mmm"): "2024-01-02",
        (1234.567, "#,##0.00"): "1234.567",
        (1234, '"$"0'): "1234",
        (0, '#,##0;(#,##0);"-"'): "0",
        (0.15, "0%"): "0.15",
        (1.5, "000-00"): "1.5",
    }
    rows = read(workbook([["v"], *([cell] for cell in shown)]), {"v": "text"}, "data.xlsx").rows
    assert [text for (text,) in rows] == list(shown.values())


def test_a_typed_column_has_the_value_behind_a_code(read):
    content = workbook([["n", "d"], [(21341234, "00000-0000"), (2012024, "00000000")]])
    columns = {"n": "integer", "d": {"type": "date", "format": "%d%m%Y"}}
    assert read(content, columns, "a.xlsx").rows == [(21341234, DAY)]


def test_a_header_is_what_the_sheet_shows_or_its_plain_value(read, tmp_path):
    header = {
        "Jan-24": (DAY, "mmm-yy"),
        "Tuesday 2 January 2024": (DAY, "[$-409]dddd d mmmm yyyy;@"),
        "9:05 AM": (time(9, 5), "h:mm AM/PM"),
        "7.5%": (0.075, "0.0%"),
        "FY2024": (2024, '"FY"0'),
        "$1,000": (1000, '"$"#,##0'),
        "2024-01-02": (DAY, "d-mmm"),
        "Unit price": "Unit\nprice",
    }
    content = workbook([header.values(), range(8)])
    assert read(content, dict.fromkeys(header, "integer"), "data.xlsx").rows == [tuple(range(8))]
    (tmp_path / "a.xlsx").write_bytes(workbook([["Unit\nprice", (DAY, "mmm-yy")], [1, 2]]))
    assert list(sample_file(tmp_path / "a.xlsx", {}, None).layout.columns) == ["unit_price", "jan_24"]


def test_merged_cells(read):
    rows = [["Report"], ["a", "b", "c"], [], [1, "x", DAY], [2], [], [3, "both"], [4, "y"], ["Total", None, 4]]
    content = workbook(rows, "A1:C1", "A2:A3", "B2:B3", "C2:C3", "B4:B6", "B7:C7", "B8:B9")
    result = read(content, name="data.xlsx", control={"trailer": [r"Total (?P<Rows>\d+)"]})
    assert (result.rows, result.lines) == ([(1, "x", DAY), (2, "x", None), (4, "y", None)], [4, 5, 8])
    assert "b: is merged with c" in result.reasons[7] and result.control == {"Rows": "4"}


def test_a_stored_zero_is_no_result_while_the_workbook_awaits_calculation(read):
    rows = ["<c><f>1+1</f><v>0</v></c>", "<c><f>1+1</f><v>2</v></c>", "<c><v>0</v></c>", '<c><f t="shared"/></c>']
    options = {"columns": {"n": "integer"}, "name": "data.xlsx", "header": False}
    waiting = read(xlsx(rows, '<calcPr fullCalcOnLoad="1"/>'), **options)
    assert (waiting.rows, list(waiting.reasons)) == ([(2,), (0,)], [1, 4])
    assert "never calculated" in waiting.reasons[1]
    assert read(xlsx(rows), **options).rows == [(0,), (2,), (0,)]
    assert list(read(xlsb([[(9, 0, bytes(8))]], [], [], awaits_calculation=True), **options).reasons) == [1]
    assert list(read(ods(Data=ods_row(ods_cell("", 'ta:formula="of:=1+1"'))), **options).reasons) == [1]


@pytest.mark.parametrize(
    "replacements",
    [
        [("</fills>", "<fill/></fills>")],
        [("<font>", '<font><family val="99"/><odd/>')],
        [
            (MAIN, "http://purl.oclc.org/ooxml/spreadsheetml/main"),
            (LINKS, "http://purl.oclc.org/ooxml/officeDocument/relationships"),
        ],
    ],
    ids=["empty_fill", "wrong_font", "strict"],
)
def test_what_has_no_bearing_on_values_is_not_looked_at(read, replacements):
    assert read(edited(as_xlsx(), *replacements), COLUMNS, "data.xlsx").rows == ROWS


def test_text_in_several_fonts_and_with_escapes(read):
    strings = "<si><r><t>a</t></r><r><t>b</t></r><rPh><t>no</t></rPh></si><si><t>a_x000D_b_x005F_x000D_</t></si>"
    rows = ['<c t="s"><v>0</v></c>', '<c t="s"><v>1</v></c>', '<c t="d"><v>2024-01-02T00:00:00</v></c>']
    result = read(xlsx(rows, strings=strings), {"v": "text"}, "data.xlsx", header=False)
    assert result.rows == [("ab",), ("a\rb_x000D_",), ("2024-01-02",)]


def test_repeats_in_an_ods_keep_line_numbers_and_have_a_limit(read):
    options = {"columns": {"v": "text"}, "name": "data.ods", "header": False}
    result = read(ods(Data=ods_row(repeats=3) + ods_row(ods_cell('a<te:s te:c="2"/>b'), repeats=2)), **options)
    assert (result.rows, result.lines) == ([("a  b",)] * 2, [4, 5])
    assert "max_unpacked_mb" in read(ods(Data=ods_row(ods_cell("x"), repeats=10**12)), **options).fault
    wide_row = ods_row(ods_cell("x", f'ta:number-columns-repeated="{10**12}"'))
    assert "limit of 16,384 columns" in read(ods(Data=wide_row), **options).fault


def test_values_in_an_ods(read):
    stored = {
        ods_cell("02134", 'of:value-type="float" of:value="2134"'): "02134",
        ods_cell("1,234", 'of:value-type="float" of:value="1234"'): "1234",
        ods_cell("15%", 'of:value-type="percentage" of:value="0.15"'): "0.15",
        ods_cell("1:30 PM", 'of:value-type="time" of:time-value="PT13H30M00S"'): "13:30:00",
        ods_cell("37:30", 'of:value-type="time" of:time-value="PT37H30M00S"'): "37:30:00",
        ods_cell("WAHR", 'of:value-type="boolean" of:boolean-value="true"'): "TRUE",
    }
    result = read(ods(Data="".join(map(ods_row, stored))), {"v": "text"}, "data.ods", header=False)
    assert [text for (text,) in result.rows] == list(stored.values())


def test_a_missing_package_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "xlrd", None)
    with pytest.raises(DqrunError, match="pip install openpyxl xlrd"):
        read(as_xls(), COLUMNS, "data.xls")
