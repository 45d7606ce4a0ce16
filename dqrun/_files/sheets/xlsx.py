"""An .xlsx or .xlsm workbook, in the usual or the Strict namespaces."""

import re
from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from openpyxl.utils.cell import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import from_ISO8601

from dqrun._files.faults import MEGABYTE
from dqrun._files.sheets import cells
from dqrun._files.sheets.cells import Cell, Row, Sheet, Spans
from dqrun._files.sheets.package import Book, attributes, elements, links, local_name, part_of_kind

_TRUE = ("1", "true")
_MERGE = re.compile(rb"""mergeCell\s+ref\s*=\s*["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})["']\s*(?:/>|><)""")
_LONGEST_MERGE = 200
# How Excel writes a control character, and an underscore that would look like the start of one.
_ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff])_")


def xlsx_sheets(archive: ZipFile, workbook: str) -> list[Sheet]:
    parts = links(archive, workbook)
    settings = {k: v for element in elements(archive, workbook, "workbookPr", "calcPr") for k, v in element.items()}
    book = Book(
        archive,
        [_text(item) for item in elements(archive, part_of_kind(parts, "sharedStrings"), "si")],
        _formats(archive, part_of_kind(parts, "styles")),
        settings.get("date1904") in _TRUE,
        settings.get("fullCalcOnLoad") in _TRUE,
    )
    return [
        Sheet(sheet["name"], sheet.get("state", "visible") == "visible", partial(_rows, book, parts[sheet["id"]].part))
        for sheet in map(attributes, elements(archive, workbook, "sheet"))
        if sheet.get("id") and parts[sheet["id"]].kind != "chartsheet"
    ]


def _formats(archive: ZipFile, styles: str | None) -> list[str]:
    """Each style's number format. Fonts and fills, which programs often write wrongly, are not looked at."""
    if styles not in archive.namelist():
        return []
    defined = {
        int(each.attrib["numFmtId"]): each.get("formatCode", "")
        for listing in elements(archive, styles, "numFmts")
        for each in listing
    }
    used = (int(style.get("numFmtId", 0)) for listing in elements(archive, styles, "cellXfs") for style in listing)
    return [cells.format_of(number, defined) for number in used]


def _rows(book: Book, part: str) -> Iterator[Row]:
    return cells.with_spans(_stored_rows(book, part), _spans(book.archive, part))


def _spans(archive: ZipFile, part: str) -> Spans:
    """Merges are listed below the rows. Searching for them is many times faster than parsing the sheet twice."""
    found, block = set(), b""
    with archive.open(part) as file:
        while more := file.read(MEGABYTE):
            block = block[-_LONGEST_MERGE:] + more
            found.update(_MERGE.findall(block))
    bounds = (range_boundaries(reference.decode()) for reference in found)
    return {(top, left - 1): (bottom - top + 1, right - left + 1) for left, top, right, bottom in bounds}


def _stored_rows(book: Book, part: str) -> Iterator[Row]:
    number = 0
    for row in elements(book.archive, part, "row"):
        namespace = row.tag.removesuffix("row")
        number, position, found = int(float(row.get("r", number + 1))), -1, dict[int, Cell]()
        for element in row.findall(namespace + "c"):
            column = element.get("r", "").rstrip("0123456789")
            position = column_index_from_string(column) - 1 if column else position + 1
            cell = _cell(element, namespace, book)
            if cell and found.setdefault(position, cell).text != cell.text:
                raise ValueError(f"row {number} has two values for field {position + 1}")
        yield number, found


def _cell(element: Element, namespace: str, book: Book) -> Cell | None:
    kind, stored = element.get("t", "n"), element.findtext(namespace + "v")
    if kind == "inlineStr":
        inline = element.find(namespace + "is")
        return None if inline is None else Cell(_text(inline))
    formula = element.findtext(namespace + "f")
    if formula is not None and _is_placeholder(kind, stored, book):
        return cells.uncalculated_cell(formula)
    if not stored:
        return None
    style = int(element.get("s") or 0)
    number_format = book.format_of(style)
    match kind:
        case "n":
            value = int(stored) if stored.lstrip("-").isdigit() else float(stored)
            return cells.number_cell(value, number_format, book.from_1904)
        case "s":
            if int(stored) < 0:
                raise ValueError(f"there is no shared string {stored}")
            return Cell(book.strings[int(stored)])
        case "b":
            return cells.boolean_cell(stored.strip() in _TRUE)
        case "e":
            return cells.error_cell(stored)
        case "d":
            return cells.moment_cell(from_ISO8601(stored), number_format)
    return Cell(_unescaped(stored))


def _is_placeholder(kind: str, stored: str | None, book: Book) -> bool:
    """A program that cannot calculate stores nothing, or stores 0 and asks Excel to calculate on opening."""
    if kind != "n":
        return stored is None and book.awaits_calculation
    return not stored or (book.awaits_calculation and float(stored) == 0)


def _text(item: Element) -> str:
    """Plain or in several fonts, but without the guide to its pronunciation."""
    runs = (child for child in item if local_name(child.tag) in ("t", "r"))
    return _unescaped("".join(part.text or "" for run in runs for part in run.iter() if part.tag.endswith("}t")))


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text
