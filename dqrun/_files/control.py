"""Control values: what the supplier says that the file holds."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from dqrun._config.layout import FileLayout
from dqrun._errors import DqrunError
from dqrun._files.dates import COMPACT_MOMENT, has_clock
from dqrun._files.faults import excerpt
from dqrun._files.header import delimiters_from, split_line
from dqrun._files.numbers import PLAIN_NUMBER, plain_numbers
from dqrun._files.small_text import read_small_text
from dqrun._files.values import read_values

NUMBER_READING = "#number"
_MAX_FIELDS = 1000
_ASSIGNMENT = re.compile(r"\s*+([^=,;|\t\"]++)\s*+=(.*)")
_LABELLED = re.compile(r"\s*+([^\W\d][\w .#-]*+)\s*+:(.*)")
_EXPECTED = "A control file has a header and exactly one row, or name=value lines."


@dataclass(frozen=True)
class ControlField:
    """`readings` has the text's canonical spelling as a number ("#number") and as each date column would read it."""

    name: str
    text: str
    readings: dict[str, str]


def control_fields(values: dict[str, str], layout: FileLayout) -> list[ControlField]:
    if not values:
        return []
    texts = [text.strip().replace("\0", "\N{SYMBOL FOR NULL}") for text in values.values()]
    cells = pa.array(texts, pa.string())
    readings = {NUMBER_READING: [_canonical(number) for number in plain_numbers(cells, layout.format).to_pylist()]}
    for name, column in layout.columns.items():
        if column.kind in ("date", "timestamp"):
            moments = read_values(cells, column, layout.format)[0].to_pylist()
            spelled = [moment and str(moment) for moment in moments]
            if column.kind == "timestamp":
                # A bare date stays one, since as a bound on a timestamp it covers that whole day.
                days = [day and day.removesuffix(" 00:00:00") for day in spelled]
                timed = [
                    has_clock(column.format) or re.fullmatch(f"(?s).*:.*|{COMPACT_MOMENT}", text) for text in texts
                ]
                spelled = [full if is_timed else day for full, day, is_timed in zip(spelled, days, timed, strict=True)]
            readings[name.lower()] = spelled
    return [
        ControlField(name, text, {key: reading for key, found in readings.items() if (reading := found[position])})
        for position, (name, text) in enumerate(zip(values, texts, strict=True))
    ]


def read_control_file(path: Path, layout: FileLayout) -> list[ControlField]:
    content = read_small_text(path, layout.format.encoding, "Set format.encoding to the encoding of the feed's files.")
    delimiters = delimiters_from(layout.format.delimiter)
    lines = [
        line
        for line in io.StringIO(content, newline=None).read().split("\n")
        if line.replace('""', "").strip(" \x1a" + "".join(delimiters)) and not re.fullmatch(r'"?sep=."?\W*', line)
    ]
    try:
        if not lines:
            raise ValueError("it is empty")
        if len(lines) > _MAX_FIELDS:
            raise ValueError(f"it has more than the limit of {_MAX_FIELDS:,} lines")
        pairs = _assignments(lines) or _header_and_row(lines, delimiters)
        names = [name.lower() for name, _ in pairs]
        if repeated := [name for name, _ in pairs if names.count(name.lower()) > 1]:
            raise ValueError(f"it has the field {excerpt(repeated[0])} more than once")
    except ValueError as error:
        raise DqrunError(f"Cannot read the control file {path}: {error}. {_EXPECTED}") from None
    return control_fields(dict(pairs), layout)


def _assignments(lines: list[str]) -> list[tuple[str, str]]:
    statements = [line for line in lines if not re.fullmatch(r"\s*(#.*|\[[^=]*\]\s*)", line)]
    found = [_ASSIGNMENT.fullmatch(line) for line in statements]
    if not found or not found[0]:
        # A title above a header may have a colon too, so every line must.
        found = [_LABELLED.fullmatch(line) for line in statements]
        if not all(found):
            return []
    if None in found:
        raise ValueError(f"the line {excerpt(statements[found.index(None)])} is not name=value")
    return [(match[1].strip(), re.sub(r"""^(["'])(.*)\1$""", r"\2", match[2].strip())) for match in found if match]


def _header_and_row(lines: list[str], delimiters: list[str]) -> list[tuple[str, str]]:
    def names_in(line: str, delimiter: str) -> int:
        return sum(bool(cell.strip()) for cell in split_line(line, delimiter))

    # The header is the first line with the most names. Only lines of a title, with fewer, may come before it.
    candidates = [(start, delimiter) for start in range(max(1, len(lines) - 1)) for delimiter in delimiters]
    widest = max(names_in(lines[start], delimiter) for start, delimiter in candidates)
    if widest > _MAX_FIELDS:
        raise ValueError(f"it has more than the limit of {_MAX_FIELDS:,} fields")
    start, delimiter = next((s, d) for s, d in candidates if names_in(lines[s], d) == widest)
    if widest == 1:
        # With a single field, nothing is a delimiter unless the header is padded with it: 1,234 is one value.
        delimiter = next((d for d in delimiters if d in lines[start]), "\x1f")
    try:
        header, *rows = csv.reader((line + "\n" for line in lines[start:]), delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise ValueError(f"it is not delimited text ({error})") from None
    if len(rows) != 1:
        raise ValueError(f"it has {len(rows)} rows below its header")
    (row,) = rows
    if row[-1].endswith("\n"):
        raise ValueError("its row opens a quote that does not close")
    names = [name.strip() for name in header]
    needed = max((position + 1 for position, name in enumerate(names) if name), default=0)
    stray = any(cell.strip() for position, cell in enumerate(row) if position >= needed or not names[position])
    if len(row) < needed or stray:
        raise ValueError(f"its header has {sum(map(bool, names))} names but its row has {len(row)} values")
    if numeric := [name for name in names if re.fullmatch(r"[\d\s.,:/+-]+", name)]:
        raise ValueError(f"it has no header: {excerpt(numeric[0])} is a value, not a name")
    return [(name, cell) for name, cell in zip(names, row, strict=False) if name]


def _canonical(number: str | None) -> str | None:
    if number is None or not re.fullmatch(PLAIN_NUMBER, number, re.ASCII):
        return None
    whole, _, fraction = number.lstrip("-").partition(".")
    return "-" * number.startswith("-") + (whole.lstrip("0") or "0") + ("." + fraction if fraction else "")
