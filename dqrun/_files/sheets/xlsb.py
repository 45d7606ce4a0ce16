"""An .xlsb workbook: the parts of an .xlsx, each a series of binary records, as [MS-XLSB] describes them."""

from collections.abc import Iterator
from functools import partial
from io import BufferedReader
from itertools import dropwhile, takewhile
from struct import pack, unpack, unpack_from
from typing import IO
from zipfile import ZipFile

from dqrun._files.sheets import cells
from dqrun._files.sheets.cells import Cell, Row, Sheet, Spans
from dqrun._files.sheets.package import Book, links, part_of_kind

_ROW, _BLANK, _PACKED, _ERROR, _BOOLEAN, _DOUBLE, _TEXT, _SHARED_TEXT = range(8)
_FORMULA_RESULTS = {8: _TEXT, 9: _DOUBLE, 10: _BOOLEAN, 11: _ERROR}
# These leave out the position, which is the one after the last cell's.
_SHORT_CELLS = {12: _BLANK, 13: _PACKED, 14: _ERROR, 15: _BOOLEAN, 16: _DOUBLE, 17: _TEXT, 18: _SHARED_TEXT}
_STRING, _FORMAT, _STYLE, _RICH_TEXT, _END_OF_ROWS = 19, 44, 47, 62, 146
_PROPERTIES, _SHEET, _CALCULATION, _MERGE, _CELL_STYLES, _END_OF_CELL_STYLES = 153, 156, 157, 176, 617, 618


def xlsb_sheets(archive: ZipFile, workbook: str) -> list[Sheet]:
    parts = links(archive, workbook)
    settings = dict(_records(archive, workbook))
    strings = _records(archive, part_of_kind(parts, "sharedStrings"))
    book = Book(
        archive,
        [_string(data, 1) for kind, data in strings if kind == _STRING],
        _formats(archive, part_of_kind(parts, "styles")),
        bool(int.from_bytes(settings.get(_PROPERTIES, b"")[:1]) & 1),
        bool(int.from_bytes(settings.get(_CALCULATION, b"")[24:25]) & 1),
    )
    sheets = []
    for data in (data for kind, data in _records(archive, workbook) if kind == _SHEET):
        state, _, id_length = unpack_from("<IIi", data)
        if id_length > 0 and (link := parts[_string(data, 8)]).kind == "worksheet":
            sheets.append(Sheet(_string(data, 12 + 2 * id_length), state == 0, partial(_rows, book, link.part)))
    return sheets


def _formats(archive: ZipFile, styles: str | None) -> list[str]:
    records = list(_records(archive, styles))
    defined = {unpack_from("<H", data)[0]: _string(data, 2) for kind, data in records if kind == _FORMAT}
    listing = takewhile(lambda r: r[0] != _END_OF_CELL_STYLES, dropwhile(lambda r: r[0] != _CELL_STYLES, records))
    return [cells.format_of(unpack_from("<H", data, 2)[0], defined) for kind, data in listing if kind == _STYLE]


def _rows(book: Book, part: str) -> Iterator[Row]:
    merges = (unpack_from("<4I", data) for kind, data in _records(book.archive, part) if kind == _MERGE)
    spans: Spans = {(top + 1, left): (bottom - top + 1, right - left + 1) for top, bottom, left, right in merges}
    return cells.with_spans(_stored_rows(book, part), spans)


def _stored_rows(book: Book, part: str) -> Iterator[Row]:
    number, position = 0, -1
    found: dict[int, Cell] = {}
    for kind, data in _records(book.archive, part):
        if kind in (_ROW, _END_OF_ROWS):
            yield number, found
            if kind == _END_OF_ROWS:
                return
            number, position, found = unpack_from("<I", data)[0] + 1, -1, {}
        elif kind in _SHORT_CELLS:
            position += 1
            found[position] = _cell(_SHORT_CELLS[kind], data, book)
        elif kind < _STRING or kind == _RICH_TEXT:
            (position,) = unpack_from("<I", data)
            found[position] = _cell(kind, data[4:], book)
    raise ValueError("a sheet is cut off")


def _cell(kind: int, data: bytes, book: Book) -> Cell:
    """`data` has the style in its first three bytes, and the value from the fifth."""
    stored = _FORMULA_RESULTS.get(kind, kind)
    if stored in (_PACKED, _DOUBLE):
        value = _unpacked(*unpack_from("<i", data, 4)) if stored == _PACKED else unpack_from("<d", data, 4)[0]
        if kind in _FORMULA_RESULTS and book.awaits_calculation and value == 0:
            return cells.uncalculated_cell("")
        style = int.from_bytes(data[:3], "little")
        return cells.number_cell(value, book.format_of(style), book.from_1904)
    if stored == _SHARED_TEXT:
        return Cell(book.strings[unpack_from("<I", data, 4)[0]])
    if stored in (_TEXT, _RICH_TEXT):
        return Cell(_string(data, 4 if stored == _TEXT else 5))
    if stored == _ERROR:
        return cells.error_cell(cells.ERRORS.get(data[4], "#VALUE!"))
    return cells.boolean_cell(data[4]) if stored == _BOOLEAN else Cell("")


def _unpacked(packed: int) -> int | float:
    """The upper 30 bits are an integer or the start of a double. The lowest says that it counts hundredths."""
    value = packed >> 2 if packed & 2 else unpack("<d", pack("<ii", 0, packed & ~3))[0]
    return value / 100 if packed & 1 else value


def _string(data: bytes, start: int) -> str:
    (length,) = unpack_from("<I", data, start)
    return unpack_from(f"{2 * length}s", data, start + 4)[0].decode("utf-16-le")


def _records(archive: ZipFile, part: str | None) -> Iterator[tuple[int, bytes]]:
    if part is None:
        return
    with BufferedReader(archive.open(part)) as file:  # type: ignore[type-var]
        while file.peek(1):
            kind = _varying_integer(file)
            yield kind, file.read(_varying_integer(file))


def _varying_integer(file: IO[bytes]) -> int:
    value = 0
    for shift in (0, 7, 14, 21):
        (byte,) = file.read(1)
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value
