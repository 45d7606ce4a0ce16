"""Keeping users' text from running as a formula in a spreadsheet."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

_STARTS_A_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_PLAIN_NUMBER = r"^[+-]?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?$"


def kept_as_text(text: pa.Array) -> pa.Array:
    """A spreadsheet would run =1+1; after an apostrophe it does not."""
    is_formula = pc.and_not(
        pc.match_substring_regex(text, _STARTS_A_FORMULA), pc.match_substring_regex(text, _PLAIN_NUMBER)
    )
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", text, ""), text)


def rows_kept_as_text(rows: Iterable[pa.RecordBatch], schema: pa.Schema) -> pa.RecordBatchReader:
    safe = (pa.record_batch(list(map(kept_as_text, each.columns)), schema=schema) for each in rows)
    return pa.RecordBatchReader.from_batches(schema, safe)
