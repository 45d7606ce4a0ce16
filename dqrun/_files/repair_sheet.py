"""Writing the sheet in which a steward corrects rows, so that a spreadsheet program changes none of its values."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from dqrun._config.layout import Column, FileLayout
from dqrun._errors import DqrunError
from dqrun._files.writing import atomic_file

ROW, PROBLEM, DISCARD, RECORD = OWN_COLUMNS = ("_dq_row", "_dq_problem", "_dq_discard", "_dq_record")
MOST_ROWS = 50_000
# In a CSV file, this before a value keeps it text. It is taken off again when the sheet is read.
GUARD = "'"
# Before a rejected value that would mean something else as a plain number. It is not read until a person retypes it.
AS_WRITTEN = "as written: "

_LEFT_ALONE_AS_TEXT = re.compile(r"(?is)(?!(?:true|false)\s*$|[a-z]{3,9}\.?[ /-]?\d[\d ,/-]*$)[^\W\d_].*")
_SHORT_NUMBER = re.compile(r"(?=.{1,11}$)-?(?:0|[1-9]\d*)(?:\.\d+)?")
_NOT_IN_A_WORKBOOK = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_x[0-9A-Fa-f]{4}_")
_LONGEST_CELL = 32_767


@dataclass(frozen=True)
class OpenRow:
    """`cells` are by declared name. `record` is the text of a rejected record that could not be split into them.

    `suspects` are the columns that the problem is about, in lower case.
    """

    line: int
    problem: str
    cells: dict[str, str | None]
    record: str | None = None
    suspects: frozenset[str] = frozenset()
    discard: str | None = None


def write_sheet(path: Path, layout: FileLayout, batch_id: str, rows: list[OpenRow], delimiter: str) -> None:
    header: list[str | None] = [*layout.columns, *OWN_COLUMNS]
    table = [
        [*map(row.cells.get, layout.columns), f"{batch_id}-{row.line}", row.problem, row.discard, row.record]
        for row in rows
    ]
    if path.suffix.lower() == ".xlsx":
        _write_workbook(path, [header, *table])
    elif path.suffix.lower() == ".csv":
        _write_csv(path, layout, header, table, delimiter)
    else:
        raise DqrunError(f"A repair is a .csv or an .xlsx file, and {path.name} is neither. Give --output such a name.")


def _write_csv(
    path: Path, layout: FileLayout, header: list[str | None], table: list[list[str | None]], delimiter: str
) -> None:
    columns = [*layout.columns.values(), *[Column()] * len(OWN_COLUMNS)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    # After a space a name is no formula, and still matches its column.
    writer.writerow(f" {name}" if name and name[0] in "=+-@" else name for name in header)
    for row in table:
        cells = [_guarded(cell, column, delimiter) for cell, column in zip(row, columns, strict=True)]
        # By this one the reader knows that the guards are still there.
        cells[len(layout.columns)] = f"{GUARD}{row[len(layout.columns)]}"
        writer.writerow(cells)
    with atomic_file(path) as file:
        # Without the mark, Excel reads other letters wrongly.
        file.write(text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig"))


def _guarded(cell: str | None, column: Column, delimiter: str) -> str | None:
    if cell is None or _LEFT_ALONE_AS_TEXT.fullmatch(cell) or (column.kind == "boolean" and cell.isalpha()):
        return cell
    # Where semicolons are usual, 12.5 is read as the 12th of May. In text, 1.50 must keep its zero.
    may_have_point = delimiter == "," and column.kind != "text"
    is_safe = _SHORT_NUMBER.fullmatch(cell) and (may_have_point or "." not in cell) and cell != "-0"
    return cell if is_safe else GUARD + cell


def _write_workbook(path: Path, table: list[list[str | None]]) -> None:
    try:
        from openpyxl import Workbook
        from openpyxl.cell import WriteOnlyCell
    except ImportError:
        raise DqrunError("Writing Excel files needs dqrun's extra `excel`: pip install openpyxl xlrd") from None
    for row in table:
        if any(text and (len(text) > _LONGEST_CELL or _NOT_IN_A_WORKBOOK.search(text)) for text in row):
            raise DqrunError(f"Row {row[-len(OWN_COLUMNS)]} has a value that Excel cannot hold. Export to a .csv file.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("repair")
    sheet.freeze_panes = "A2"
    for row in table:
        cells = [WriteOnlyCell(sheet, text) for text in row]
        for cell in cells:
            # As text, =1+1 is no formula, and what is typed over it keeps its zeros.
            cell.data_type, cell.number_format = "s", "@"
        sheet.append(cells)
    with atomic_file(path) as file:
        book.save(file)
