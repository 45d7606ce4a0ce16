"""Opening a workbook, of whichever kind its content shows."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, BinaryIO

from dqrun._config.layout import Format
from dqrun._errors import DqrunError
from dqrun._files.faults import FileFault, check_unpacked_size, excerpt
from dqrun._files.kinds import HEAD_BYTES, OLD_OFFICE, ZIP, any_kind
from dqrun._files.source import Source, open_file

if TYPE_CHECKING:
    from dqrun._files.sheets.cells import Sheet
    from dqrun._files.sheets.rows import SheetRow

_EXPECTED = "an Excel workbook"
# The first record of a workbook from before Excel 5, which has no container around it.
_OLDEST = (b"\x09\x00\x04\x00", b"\x09\x02\x06\x00", b"\x09\x04\x06\x00", b"\x09\x08")


@contextmanager
def open_sheets(source: Source, settings: Format) -> Iterator[dict[str, Iterator["SheetRow"]]]:
    """The declared sheet, or else every visible one, by name."""
    with open_file(source.path) as file:
        with _damage_as_fault():
            sheets = _sheets(file, source.packed_size, settings)
        if settings.sheet is None:
            chosen = [sheet for sheet in sheets if sheet.is_visible]
        else:
            chosen = [sheet for sheet in sheets if sheet.name.strip().lower() == settings.sheet.strip().lower()]
            if not chosen:
                names = ", ".join(sheet.name for sheet in sheets)
                raise FileFault(f"The workbook has no sheet {settings.sheet!r}, only {names}. Correct format.sheet.")
        yield {sheet.name: _rows(sheet, settings.skip_lines) for sheet in chosen}


def _sheets(file: BinaryIO, size: int, settings: Format) -> list["Sheet"]:
    # Imported here because they need the excel extra.
    from dqrun._files.sheets import ods, package, xls, xlsb, xlsx

    head = file.read(HEAD_BYTES)
    if head.startswith((OLD_OFFICE, *_OLDEST)):
        content = head + file.read()
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise FileFault("The workbook is locked with a password. Have it sent again without one.")
        return xls.xls_sheets(content)
    kind = any_kind(head)
    if not head.startswith(b"PK") and not zipfile.is_zipfile(file):
        raise FileFault(
            kind.instead_of(_EXPECTED)
            if kind
            else f"The file is not {_EXPECTED}. If it is text, set format.type: delimited; or have it sent as .xlsx."
        )
    archive = zipfile.ZipFile(file)
    # zipfile unpacks the other methods with no bound on memory.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in archive.infolist()):
        raise ValueError("it is packed by another method than Deflate")
    check_size = partial(check_unpacked_size, packed=size, max_unpacked_mb=settings.max_unpacked_mb)
    check_size(sum(member.file_size for member in archive.infolist()))
    names = archive.namelist()
    if ods.CONTENT in names:
        return ods.ods_sheets(archive, check_size)
    workbook = package.part_of_kind(package.links(archive), "officeDocument") or "xl/workbook.xml"
    if workbook not in names or workbook.startswith("word/"):
        raise FileFault((kind if kind and workbook in names else ZIP).instead_of(_EXPECTED))
    return xlsb.xlsb_sheets(archive, workbook) if workbook.endswith(".bin") else xlsx.xlsx_sheets(archive, workbook)


def _rows(sheet: "Sheet", skip_lines: int) -> Iterator["SheetRow"]:
    from dqrun._files.sheets.rows import filled_rows

    with _damage_as_fault():
        yield from (row for row in filled_rows(sheet.rows()) if row.number > skip_lines)


@contextmanager
def _damage_as_fault() -> Iterator[None]:
    try:
        yield
    except FileFault:
        raise
    except ImportError:
        raise DqrunError("Reading a workbook needs dqrun's extra `excel`: pip install openpyxl xlrd") from None
    # Damage has no error of its own: any kind comes through from the zip, XML and binary layers.
    except Exception as error:
        raise FileFault(
            f"The file cannot be read as {_EXPECTED}: {excerpt(str(error), 200)}. "
            "Have it sent again as .xlsx, with no password."
        ) from None
