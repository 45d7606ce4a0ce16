"""Sorting a batch of split records into typed rows and rejected records."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from dqrun._config.layout import FileLayout
from dqrun._files.faults import FileFault
from dqrun._files.records import REJECT_SCHEMA, Fields, concat
from dqrun._files.values import arrow_type, explain_misfits, read_values

LINE_COLUMN = "_dq_line"
_VALUE_CHARACTERS_IN_REASON = 60


@dataclass(frozen=True)
class TypedBatch:
    received: int
    rows: pa.RecordBatch | None = None
    rejects: pa.Table | None = None
    fault: str | None = None


def row_schema(layout: FileLayout) -> pa.Schema:
    declared = [(name.lower(), arrow_type(column)) for name, column in layout.columns.items()]
    return pa.schema([*declared, (LINE_COLUMN, pa.int64())])


def type_rows(fields: Fields, layout: FileLayout) -> TypedBatch:
    """A record with several bad values is rejected once, for the first of them."""
    records, rejects = fields.records, list(fields.rejects)
    received = len(records) + sum(map(len, rejects))
    if fields.fault:
        return TypedBatch(received, fault=fields.fault)
    columns, rejected = [], None
    for name, column in layout.columns.items() if records else ():
        values, misfits = read_values(fields.cells[name], column, layout.format)
        columns.append(values)
        if misfits is None:
            continue
        if rejected is not None:
            misfits = pc.and_not(misfits, rejected)
        if misfits.true_count:
            text = fields.cells[name].filter(misfits)
            reasons = concat(f"{name}: '", _shortened(text), "' ", explain_misfits(text, column, layout.format))
            rejects.append(records.only(misfits).rejected(reasons, name.lower(), text))
            rejected = misfits if rejected is None else pc.or_(rejected, misfits)
    rows = pa.record_batch([*columns, records.lines], schema=row_schema(layout)) if records else None
    if rows is not None and rejected is not None:
        rows = rows.filter(pc.invert(rejected))
    reject_table = pa.Table.from_batches(rejects, REJECT_SCHEMA)
    return TypedBatch(received, rows, reject_table.sort_by("line_number") if len(rejects) > 1 else reject_table)


def check_no_records_above_header(above: Fields, layout: FileLayout, header_line: int) -> None:
    """Titles above the header are passed over, but a record there, as in a file sorted whole, must not be lost."""
    rows = type_rows(Fields(above.records, above.cells), layout).rows
    is_typed = any(column.kind != "text" for column in layout.columns.values())
    for row in rows.to_pylist() if rows else []:
        line = row.pop(LINE_COLUMN)
        filled = [value for value in row.values() if value is not None]
        looks_typed = any(not isinstance(value, str) for value in filled)
        if looks_typed or (not is_typed and len(filled) > max(1, len(row) // 2)):
            raise FileFault(
                f"Line {line} reads as a record, but is above the header on line {header_line}. "
                f"Have the file corrected, or set format.skip_lines: {header_line - 1} if those lines are not data."
            )


def _shortened(text: pa.Array) -> pa.Array:
    is_long = pc.greater(pc.utf8_length(text), _VALUE_CHARACTERS_IN_REASON)
    if not is_long.true_count:
        return text
    return pc.if_else(is_long, concat(pc.utf8_slice_codeunits(text, 0, _VALUE_CHARACTERS_IN_REASON), "..."), text)
