"""The two rule seeds, as a spreadsheet saves them. Never fewer rules than were written."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dqrun._errors import FileError, Location
from dqrun._files.faults import MAX_LINES_ABOVE_HEADER, excerpt
from dqrun._files.header import delimiters_from, split_line
from dqrun._files.small_text import read_small_text

_ID_COLUMN = "data_quality_rule_id"
_QUOTE_REMEDY = 'Close the quote, and write a quote inside a quoted cell twice ("").'


@dataclass(frozen=True)
class RuleSeed:
    """`lines` has the line on which each row starts. A blank cell is None."""

    columns: list[str]
    rows: list[dict[str, str | None]]
    lines: list[int]
    header_line: int


def seed_text(path: Path) -> str:
    return read_small_text(path, "utf-8", 'Save the file as UTF-8 ("CSV UTF-8" in Excel).')


def read_rule_seed(path: Path, preferred_delimiter: str | None = None) -> RuleSeed:
    lines = io.StringIO(seed_text(path), newline="").readlines()
    start, delimiter, labels = find_seed_header(lines, preferred_delimiter)

    def fault(line: int, problem: str) -> FileError:
        return FileError(Location.of(path, line), problem)

    if _ID_COLUMN not in map(column_name, labels):
        raise fault(
            1, f"there is no header with the column {_ID_COLUMN}. Add one, separated by commas, semicolons or tabs."
        )
    records = seed_records(path, lines, start, delimiter)
    names = [column_name(label) for label in next(records)[1]]
    columns = [name for name in names if name]
    if repeated := next((name for name in columns if columns.count(name) > 1), None):
        positions = " and ".join(str(position) for position, name in enumerate(names, 1) if name == repeated)
        raise fault(start + 1, f"the column {repeated} is repeated, at positions {positions}. Remove or rename one.")
    id_position = names.index(_ID_COLUMN)
    for number, line in enumerate(lines[:start], 1):
        if _looks_like_a_rule(line, delimiter, id_position):
            raise fault(number, f"this rule is above the header on line {start + 1}. Move the header to the top.")

    rows, row_lines = [], []
    for first, cells, last in records:
        for number in range(first + 1, last + 1):
            if _looks_like_a_rule(lines[number - 1], delimiter, id_position, len(columns)):
                raise fault(first, f"a quote opened here swallows the rule on line {number}. {_QUOTE_REMEDY}")
        for position, cell in enumerate(cells):
            if cell and not (position < len(names) and names[position]):
                raise fault(
                    first,
                    f"cell {position + 1}, {excerpt(cell)}, is under no column: the header has {len(columns)}. "
                    f"Put quotes around a cell that holds {delimiter!r}, or name the column.",
                )
        if any(cells):
            filled = {name: cell for name, cell in zip(names, cells, strict=False) if cell}
            rows.append({name: filled.get(name) for name in columns})
            row_lines.append(first)
    return RuleSeed(columns, rows, row_lines, start + 1)


def find_seed_header(lines: list[str], preferred_delimiter: str | None = None) -> tuple[int, str, list[str]]:
    """The position, delimiter and labels of the line that names the id column, or else of the first line."""
    delimiters = delimiters_from(preferred_delimiter)
    for position, line in enumerate(lines[: MAX_LINES_ABOVE_HEADER + 1]):
        for delimiter in delimiters:
            if _ID_COLUMN in map(column_name, labels := split_line(line.rstrip("\r\n"), delimiter)):
                return position, delimiter, labels
    first = "".join(lines[:1]).rstrip("\r\n")
    delimiter = max(delimiters, key=first.count)
    return 0, delimiter, split_line(first, delimiter)


def seed_records(path: Path, lines: list[str], start: int, delimiter: str) -> Iterator[tuple[int, list[str], int]]:
    """Each record's first line, stripped cells and last line."""
    # The strict parser finds stray quotes, but would also refuse a harmless space after a closing one.
    space_after_quote = re.compile(rf'(?<=") +(?={re.escape(delimiter)}|[\r\n]|$)')
    unpadded = (space_after_quote.sub("", line) for line in lines[start:])
    strict = csv.reader(unpadded, delimiter=delimiter, skipinitialspace=True, strict=True)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    while True:
        first = start + reader.line_num + 1
        try:
            if next(strict, None) is None:
                return
            cells = next(reader)
        except csv.Error as error:
            if "limit" in str(error):
                problem = (
                    f"a cell is longer than the limit of {csv.field_size_limit():,} characters, or its quote is open"
                )
            else:
                problem = "a quote opened here is not closed at the end of its cell"
            raise FileError(Location.of(path, first), f"{problem}. {_QUOTE_REMEDY}") from None
        yield first, [cell.strip().strip("\x1a") for cell in cells], start + reader.line_num


def _looks_like_a_rule(line: str, delimiter: str, id_position: int, width: int = 0) -> bool:
    """An id in the id's place, among enough cells that it is not just a line of SQL with a number in it."""
    cells = [cell.strip().strip('"') for cell in line.split(delimiter)]
    if len(cells) <= id_position or len(cells) < max(2, min(width, 3)):
        return False
    has_words = any(re.match(r"[^\W\d]", cell) for cell in cells)
    return has_words and bool(re.fullmatch(r"\d+(\.0+)?", cells[id_position]))


def column_name(label: str) -> str:
    return "_".join(label.lower().split())
