"""Files that have tripped similar tools, each with its right answer against `a integer, b text, c date`."""

import gzip
from dataclasses import dataclass, field
from datetime import date

COLUMNS = {"a": "integer", "b": "text", "c": "date"}
DAY = date(2024, 1, 2)


@dataclass(frozen=True)
class FileCase:
    """`rows` are (a, b, c, line) and `rejects` are (line, column, value).

    `fault` lists phrases of the finding that holds the whole file. `received` is None where the file cannot be
    counted. `neighbours` are other files to put in the same folder, and `format` is the feed's setting of that name.
    """

    name: str
    content: bytes
    rows: list[tuple] = field(default_factory=list)
    rejects: list[tuple] = field(default_factory=list)
    fault: list[str] = field(default_factory=list)
    received: int | None = None
    format: dict = field(default_factory=dict)
    file_name: str = "data.csv"
    neighbours: dict[str, bytes] = field(default_factory=dict)


def _file(*records: bytes) -> bytes:
    return b"".join(line + b"\n" for line in (b"a,b,c", *records))


def _long_file(count: int, replaced: dict[int, bytes]) -> bytes:
    return _file(*(replaced.get(line, b"%d,x,2024-01-02" % line) for line in range(2, count + 2)))


def _texts(name: str, *values: str) -> FileCase:
    records = [f"{number},{value},2024-01-02".encode() for number, value in enumerate(values, 1)]
    rows = [(number, value, DAY, number + 1) for number, value in enumerate(values, 1)]
    return FileCase(name, _file(*records), rows, received=len(values))


def _one_rejected(name: str, record: bytes, column: str | None, value: str | None) -> FileCase:
    content = _file(b"1,x,2024-01-02", record, b"3,z,2024-01-02")
    return FileCase(name, content, [(1, "x", DAY, 2), (3, "z", DAY, 4)], [(3, column, value)], received=3)


def _same_as_clean(name: str, content: bytes, lines: tuple[int, int] = (2, 3), **options) -> FileCase:
    return FileCase(name, content, [(1, "x", DAY, lines[0]), (2, "y", DAY, lines[1])], received=2, **options)


_CLEAN = _file(b"1,x,2024-01-02", b"2,y,2024-01-02")
_PACKED = gzip.compress(_long_file(2000, {}), mtime=0)
_WINDOWS_APOSTROPHE = _long_file(5000, {4900: b"4900,Joe\x92s,2024-01-02"})
_OPEN_QUOTE = {35: b'35,"x,2024-01-02'}

CASES = [
    FileCase("extra_column", b"a,b,c,d\n1,x,2024-01-02,9\n", fault=["unexpected: 'd'"], received=1),
    FileCase("missing_column", b"a,b\n1,x\n", fault=["missing: c"], received=1),
    FileCase("repeated_column", b"a,b,b,c\n1,x,y,2024-01-02\n", fault=["repeated: b (positions 2, 3)"], received=1),
    FileCase("no_header", b"1,x,2024-01-02\n2,y,2024-01-02\n", fault=["No header", "header: false"], received=2),
    _one_rejected("unquoted_comma", b"1,Smith, John,2024-01-02", None, None),
    *(_one_rejected(f"integer_{v}", f"{v},y,2024-01-02".encode(), "a", v) for v in ("x", "1.5", "1e3")),
    *(_one_rejected(f"date_{v}", f"2,y,{v}".encode(), "c", v) for v in ("2024-02-30", "31-12-24", "epoch")),
    _texts("inch_marks", '5" disk', "cable", '3" disk'),
    FileCase(
        "quote_closed_far_below",
        _long_file(200, _OPEN_QUOTE | {103: b'103,x",2024-01-02'}),
        fault=["Line 35 ", "quote"],
        received=200,
    ),
    FileCase("quote_never_closed", _long_file(200, _OPEN_QUOTE), fault=["Line 35 ", "quote"], received=200),
    FileCase("cp1252_read_as_utf8", _WINDOWS_APOSTROPHE, fault=["Line 4900 ", "0x92", "encoding"]),
    FileCase(
        "cp1252_declared",
        _WINDOWS_APOSTROPHE,
        [(line, "Joe’s" if line == 4900 else "x", DAY, line) for line in range(2, 5002)],
        received=5000,
        format={"encoding": "cp1252"},
    ),
    _texts("backslashes", r"M12\09", r"\N", r"\."),
    _one_rejected("nul_byte", b"2,y\0y,2024-01-02", "b", "y\N{SYMBOL FOR NULL}y"),
    _texts("text_stays_text", "007", "TRUE", "NA", "null"),
    _same_as_clean("mixed_line_ends", b"a,b,c\r\n1,x,2024-01-02\n2,y,2024-01-02\r\n"),
    _same_as_clean("byte_order_mark", b"\xef\xbb\xbf" + _CLEAN),
    _same_as_clean("blank_lines", b"\na,b,c\n\n1,x,2024-01-02\n \n2,y,2024-01-02\n\n", (4, 6)),
    _same_as_clean("only_delimiters", b"a,b,c\n,,\n1,x,2024-01-02\n,,,,\n2,y,2024-01-02\n,,\n", (3, 5)),
    _same_as_clean(
        "brackets_in_name", _CLEAN, file_name="inv[1].csv", neighbours={"inv1.csv": _file(b"9,other,2024-01-02")}
    ),
    _same_as_clean("folder_like_a_partition", _CLEAN, file_name="a=9/data.csv"),
    _same_as_clean("gzip", gzip.compress(_CLEAN, mtime=0), file_name="data.csv.gz"),
    FileCase("gzip_cut_short", _PACKED[: len(_PACKED) // 2], fault=["gzip", "cut off"], file_name="data.csv.gz"),
    FileCase(
        "gzip_wrong_checksum", _PACKED[:-8] + b"\0\0\0\0" + _PACKED[-4:], fault=["gzip", "CRC"], file_name="data.csv.gz"
    ),
    FileCase("empty_file", b"", fault=["empty"], received=0),
    FileCase("header_only", b"a,b,c\n", received=0),
]
