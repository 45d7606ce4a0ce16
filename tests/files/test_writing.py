from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from files.reading import read_path

from dqrun._config.layout import FileLayout
from dqrun._errors import DqrunError
from dqrun._files.control import read_control_file
from dqrun._files.writing import write_control_file, write_rows

COLUMNS = {
    "t": "text",
    "i": "integer",
    "n": "decimal(38,10)",
    "f": "double",
    "b": "boolean",
    "d": "date",
    "s": "timestamp",
}
TYPES = [pa.string(), pa.int64(), pa.decimal128(38, 10), pa.float64(), pa.bool_(), pa.date32(), pa.timestamp("us")]
ROWS = [
    ('say "a,b|c"', -(2**63), Decimal("1E-10"), 1e-300, True, date.min, datetime(2024, 1, 2, 3, 4, 5, 600)),
    ("\ufefftwo\r\nlines", 0, Decimal(0), 0.1 + 0.2, False, date.max, datetime(1950, 1, 1)),
    (" é \\N ", 7, Decimal("-" + "9" * 28), 1.5e22, None, None, None),
    ("", 1, None, 1.25e-7, None, None, None),
    (" ", None, None, None, None, None, None),
]


def reader(rows):
    table = pa.Table.from_pylist(
        [dict(zip(COLUMNS, row, strict=True)) for row in rows], pa.schema(zip(COLUMNS, TYPES, strict=True))
    )
    return table.to_reader(max_chunksize=2)


@pytest.mark.parametrize("rows", [ROWS, []], ids=["rows", "no_rows"])
@pytest.mark.parametrize(
    ("name", "delimiter"), [("o.csv", ","), ("o.dat", "|"), ("o.tsv.gz", "\t"), ("o.parquet", ",")]
)
def test_what_is_written_reads_back_exactly(tmp_path, name, delimiter, rows):
    path = tmp_path / "outbox" / name
    assert write_rows(reader(rows), path, delimiter) == len(rows)
    result = read_path(path, tmp_path, COLUMNS, line_breaks_in_fields=True, keep_empty_text=True)
    assert (result.fault, result.rows) == (None, rows)
    assert list(path.parent.iterdir()) == [path]


def test_only_what_needs_quotes_gets_them(tmp_path):
    table = pa.table({"a": [1, None, None], "b": ["x", "y,z", None]})
    write_rows(table.to_reader(), tmp_path / "o.csv")
    assert (tmp_path / "o.csv").read_bytes() == b'a,b\n1,x\n,"y,z"\n"",\n'
    assert read_path(tmp_path / "o.csv", tmp_path, {"a": "integer", "b": "text"}).rows[2] == (None, None)


def test_a_failure_leaves_the_old_file(tmp_path):
    def batches():
        yield from reader(ROWS)
        raise RuntimeError("connection lost")

    path = tmp_path / "o.csv"
    path.write_text("old")
    with pytest.raises(RuntimeError):
        write_rows(pa.RecordBatchReader.from_batches(reader(ROWS).schema, batches()), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    with pytest.raises(DqrunError, match="Cannot write"):
        write_rows(reader(ROWS), path / "below.csv")


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_control_file_reads_back(tmp_path, delimiter):
    fields = {"Name": 'a,b;c|"d"=', "Rows": "5", "Blank": ""}
    write_control_file(tmp_path / "o.ctl", fields, delimiter)
    found = read_control_file(tmp_path / "o.ctl", FileLayout(columns={"a": "text"}))
    assert {field.name: field.text for field in found} == fields
