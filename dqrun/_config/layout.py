"""What a feed's file is expected to look like: its format, its columns and its control values."""

import codecs
import re
from itertools import pairwise
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self, cast, get_args

from pydantic import Field, ValidationInfo, field_validator, model_validator

from dqrun._config.durations import DURATION, duration
from dqrun._config.mapping import mapping_problem
from dqrun._config.paths import parse_path
from dqrun._config.section import ANY_CASE, ONE_OR_MANY, Section

Kind = Literal["text", "integer", "decimal", "double", "boolean", "date", "timestamp"]
FileType = Literal["delimited", "fixed_width", "parquet", "jsonl", "excel", "xml", "json"]
Negative = Annotated[Literal["trailing_minus", "brackets", "cr", "dr"], ANY_CASE]

# PostgreSQL cuts longer names short, and refuses tables of more than 1,600 columns.
MAX_NAME_BYTES = 63
MAX_COLUMNS = 1500
MAX_PRECISION = 38
MAX_POSITION = 20_000
DATE_DIRECTIVES = "YymdjbBaAHIMSfpz%"

_DECIMAL = re.compile(r"decimal\((\d+)(?:,(\d+))?\)")
_TYPE_BY_SUFFIX: dict[str, FileType] = {
    ".parquet": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".xlsx": "excel",
    ".xlsm": "excel",
    ".xls": "excel",
    ".xlsb": "excel",
    ".ods": "excel",
}
_DOCUMENT_BY_SUFFIX: dict[str, FileType] = {".xml": "xml", ".json": "json"}


class Column(Section):
    """One declared column. `start` (from 1) and `width` count characters in a fixed-width file."""

    type: str = "text"
    format: str | None = None
    start: int | None = Field(default=None, ge=1)
    width: int | None = Field(default=None, ge=1)
    source: str | int | None = None
    occurrence: int | None = Field(default=None, ge=1)
    optional: bool = False
    implied_decimals: int | None = Field(default=None, ge=1, le=MAX_PRECISION)
    currency: Annotated[list[str], ONE_OR_MANY] = []
    negative: Annotated[list[Negative], ONE_OR_MANY] = []

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, value: Any) -> Any:
        return {"type": value} if isinstance(value, str) else value

    @field_validator("type")
    @classmethod
    def _check_type(cls, written: str) -> str:
        name = "".join(written.lower().split())
        if decimal := _DECIMAL.fullmatch(name):
            precision, scale = int(decimal[1]), int(decimal[2] or 0)
            if not 1 <= precision <= MAX_PRECISION or scale > precision:
                raise ValueError(f"{written}: use a precision from 1 to {MAX_PRECISION} and a scale no larger than it")
            return f"decimal({precision},{scale})"
        if name.startswith("decimal"):
            raise ValueError('give decimal a precision and a scale, as in "decimal(10,2)" (quoted inside YAML braces)')
        if name not in get_args(Kind):
            raise ValueError(
                f"unknown type {written!r}; use text, integer, decimal(p,s), double, boolean, date or timestamp"
            )
        return name

    @model_validator(mode="after")
    def _check_format(self) -> Self:
        if self.format is None:
            return self
        if self.kind not in ("date", "timestamp"):
            raise ValueError(f"format is for date and timestamp columns; remove it from this {self.kind} column")
        used = re.findall(r"%-?(.?)", self.format)
        for directive in used:
            if not directive or directive not in DATE_DIRECTIVES:
                known = " ".join(f"%{letter}" for letter in DATE_DIRECTIVES)
                raise ValueError(f"format {self.format!r} has the unknown directive %{directive}; use {known}")
        if not {"Y", "y"} & set(used):
            raise ValueError(f'format {self.format!r} has no year; write it with strftime codes, as in "%d/%m/%Y"')
        if "M" in used and not {"H", "I"} & set(used):
            raise ValueError(f"format {self.format!r} has minutes (%M) but no hours; the month is %m")
        if "I" in used and "p" not in used:
            raise ValueError(f"format {self.format!r} has a 12-hour clock (%I) but no AM or PM; add %p, or use %H")
        return self

    @field_validator("source", mode="before")
    @classmethod
    def _check_source(cls, source: Any) -> Any:
        is_name = isinstance(source, str) and source.strip()
        if source is None or is_name or (type(source) is int and 1 <= source <= MAX_POSITION):
            return source
        raise ValueError(f"{source!r} is no source; give a name in quotes, or a position from 1 to {MAX_POSITION:,}")

    @field_validator("currency")
    @classmethod
    def _check_currency(cls, signs: list[str]) -> list[str]:
        for sign in signs:
            is_odd = re.search(r"[\d#()+\N{MINUS SIGN}-]|^[\s.,]*$|^[.,]|\W[.,]$", sign)
            if is_odd or sign.strip().lower() in ("cr", "dr"):
                raise ValueError(f'{sign!r} is not a currency sign; give one such as "$" or "EUR"')
        return signs

    @model_validator(mode="after")
    def _check_source_and_amount(self) -> Self:
        if self.occurrence and self.position:
            raise ValueError("occurrence picks one of a repeated name; remove it, or give a name as the source")
        if self.is_amount and self.kind not in ("integer", "decimal", "double"):
            raise ValueError(f"implied_decimals, currency and negative are for numbers, and this column is {self.kind}")
        if self.implied_decimals and self.kind == "integer":
            raise ValueError('an integer has no decimals; give a type such as "decimal(12,2)"')
        if {"cr", "dr"} <= set(self.negative):
            raise ValueError("negative has both CR and DR; give only the one that is below zero")
        return self

    @property
    def position(self) -> int | None:
        """From 1, if that is how the column is found."""
        return self.source if isinstance(self.source, int) else None

    @property
    def is_amount(self) -> bool:
        """Whether it is written in another way than the feed's ordinary numbers."""
        return bool(self.implied_decimals or self.currency or self.negative)

    @property
    def kind(self) -> Kind:
        return cast(Kind, self.type.partition("(")[0])

    @property
    def digits(self) -> tuple[int, int]:
        """A decimal's precision and scale. Zeros for any other type."""
        return (int(decimal[1]), int(decimal[2])) if (decimal := _DECIMAL.fullmatch(self.type)) else (0, 0)


class Format(Section):
    """How the file is written. A setting left as None is taken from the file's name or header."""

    type: FileType | None = None
    encoding: str = "utf-8"
    delimiter: str | None = None
    quote: str | Literal[False] = '"'
    escape: Literal["\\"] | None = None
    trailing_delimiter: bool | None = None
    header: bool | None = None
    skip_lines: int = Field(default=0, ge=0)
    trim: bool | None = None
    null_values: list[str] = []
    keep_empty_text: bool = False
    decimal: Literal[".", ","] = "."
    thousands: Literal[",", ".", " ", "'"] | None = None
    line_breaks_in_fields: bool = False
    pad_short_lines: bool = False
    sheet: str | None = None
    max_unpacked_mb: int | None = Field(default=None, ge=1)
    undeclared_columns: Annotated[Literal["hold", "ignore", "warn"], ANY_CASE] = "hold"
    records: str | None = Field(default=None, min_length=1)
    member: str | None = Field(default=None, min_length=1)
    record_length: int | None = Field(default=None, ge=1, le=MAX_POSITION)

    @field_validator("records")
    @classmethod
    def _check_records(cls, path: str | None) -> str | None:
        if path is not None and not parse_path(path).is_plain:
            raise ValueError("give only the names from the top down, as in /orders/order; every record there is read")
        return path

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
            codecs.getincrementaldecoder(encoding)
        except (LookupError, ValueError):
            raise ValueError(
                f"unknown encoding {encoding!r}; use a Python codec name such as utf-8, cp1252, latin-1 or utf-16"
            ) from None
        return encoding

    @field_validator("delimiter", "quote", mode="before")
    @classmethod
    def _check_mark(cls, mark: Any) -> Any:
        if mark is True:
            return '"'
        if not isinstance(mark, str):
            return mark
        mark = "\t" if mark.lower() in ("tab", r"\t") else mark
        if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in "\r\n\0":
            raise ValueError(f'{mark!r} cannot be used; give one ASCII character that is no letter or digit, as in "|"')
        return mark

    @field_validator("null_values", mode="before")
    @classmethod
    def _check_null_values(cls, markers: Any) -> Any:
        markers = [markers] if isinstance(markers, str) else markers
        if isinstance(markers, list) and not all(isinstance(marker, str) for marker in markers):
            raise ValueError('put each marker in quotes, as in ["NULL", "-999"]; YAML reads them as other values')
        return markers

    @model_validator(mode="after")
    def _check_marks_differ(self) -> Self:
        if self.delimiter == self.quote:
            raise ValueError("delimiter and quote are the same character; change one, or set quote: false")
        if self.thousands == self.decimal:
            raise ValueError(f"thousands and decimal are both {self.decimal!r}; set decimal to the other mark")
        if self.record_length and self.type != "fixed_width":
            raise ValueError("record_length is for fixed-width files; remove it, or set type: fixed_width")
        if self.line_breaks_in_fields and not self.quote:
            raise ValueError("line_breaks_in_fields needs quoted fields; remove it, or remove quote: false")
        return self


class Control(Section):
    """Where the supplier's control values are: in a file beside the data, its first or last lines, or at paths."""

    file: str | None = None
    above_header: Annotated[list[str], ONE_OR_MANY] = []
    trailer: Annotated[list[str], ONE_OR_MANY] = []
    paths: dict[str, str] = {}
    wait: Annotated[str, DURATION] = "0s"

    @field_validator("paths")
    @classmethod
    def _check_paths(cls, paths: dict[str, str]) -> dict[str, str]:
        for name, text in paths.items():
            if not name.isidentifier() or sum(other.lower() == name.lower() for other in paths) > 1:
                raise ValueError(f"{name!r} cannot name a control value; give each its own, of letters, digits and _")
            if (path := parse_path(text)).up or not path.steps:
                raise ValueError(f"the path of {name} must lead down from the top, as in /orders/summary/count")
        return paths

    @field_validator("file")
    @classmethod
    def _check_placeholders(cls, file: str | None) -> str | None:
        if file is not None and (not file.strip() or re.search("[{}]", re.sub(r"\{(stem|name)\}", "", file))):
            raise ValueError(f"{file!r} is not a file name; the placeholders are {{stem}} and {{name}}")
        return file

    @field_validator("above_header", "trailer")
    @classmethod
    def _check_patterns(cls, given: list[str], checked: ValidationInfo) -> list[str]:
        patterns = [*checked.data.get("above_header", []), *given]
        try:
            names = [name.lower() for pattern in patterns for name in re.compile(pattern).groupindex]
        except re.error as error:
            raise ValueError(f"{error.pattern!r} is not a regular expression ({error}); correct it") from None
        if repeated := sorted({name for name in names if names.count(name) > 1}):
            raise ValueError(f"the group name {repeated[0]} is used twice; give each control field its own name")
        return given

    @property
    def patterns(self) -> list[str]:
        return [*self.above_header, *self.trailer]

    @property
    def wait_seconds(self) -> float:
        return duration(self.wait).total_seconds()


class FileLayout(Section):
    """Everything that is needed to read a feed's file."""

    format: Format = Format()
    columns: dict[str, Column]
    control: Control | None = None

    @field_validator("columns")
    @classmethod
    def _check_names(cls, columns: dict[str, Column]) -> dict[str, Column]:
        if not 1 <= len(columns) <= MAX_COLUMNS:
            raise ValueError(f"declare from 1 to {MAX_COLUMNS:,} columns, as name: type; there are {len(columns):,}")
        seen: dict[str, str] = {}
        for name in columns:
            if not name or name != name.strip() or not name.isprintable():
                raise ValueError(f"column name {name!r} is blank or has stray spaces or control characters; retype it")
            if name.lower().startswith("_dq_"):
                raise ValueError(f"column {name} starts with _dq_, which dqrun keeps for its own columns; rename it")
            if len(name.lower().encode()) > MAX_NAME_BYTES:
                raise ValueError(f"column {name} is longer than {MAX_NAME_BYTES} bytes; shorten it")
            if (earlier := seen.setdefault(name.lower(), name)) != name:
                raise ValueError(f"columns {earlier} and {name} are the same in lower case; rename one")
        return columns

    @model_validator(mode="after")
    def _check_against_file_type(self) -> Self:
        if not (self.is_one_layout and self.columns):
            return self
        file_type = self.format.type
        if file_type == "parquet" and self.control and self.control.patterns:
            raise ValueError("a Parquet file has no trailer lines; use control.file")
        if problem := mapping_problem(self, file_type):
            raise ValueError(problem)
        for name, column in self.columns.items():
            if file_type == "fixed_width" and column.width is None:
                raise ValueError(f"column {name} of a fixed-width file needs a width, as in {{type: text, width: 10}}")
            if file_type != "fixed_width" and (column.width or column.start):
                raise ValueError(f"column {name} has a width or start; remove it, or set format.type: fixed_width")
        if file_type == "fixed_width":
            for (left, (_, end)), (right, (start, _)) in pairwise(sorted(self.spans().items(), key=lambda s: s[1])):
                if start < end:
                    raise ValueError(f"columns {left} and {right} overlap; correct their start and width")
        return self

    @property
    def is_one_layout(self) -> bool:
        """Whether `columns` describe every record of one file."""
        return True

    def file_type(self, path: PurePath) -> FileType:
        """The declared type, or the one that the file's extension stands for."""
        suffix = PurePath(path.name.lower().removesuffix(".gz")).suffix
        by_suffix = _TYPE_BY_SUFFIX if self.format.records is None else _DOCUMENT_BY_SUFFIX
        return self.format.type or by_suffix.get(suffix, "delimited")

    def spans(self) -> dict[str, tuple[int, int]]:
        """Each fixed-width column's slice of the line. A column with no start follows the one before."""
        spans, end = {}, 0
        for name, column in self.columns.items():
            start = column.start - 1 if column.start else end
            end = start + (column.width or 0)
            spans[name] = (start, end)
        return spans
