"""The exact, plain spelling of typed values."""

import pyarrow as pa
import pyarrow.compute as pc

from dqrun._config.layout import Format
from dqrun._files.numbers import without_exponents
from dqrun._files.records import may_contain


def as_text(values: pa.Array) -> pa.Array:
    """Numbers with no exponent, times in UTC with no idle fraction. Raises Arrow's error for lists and the like."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if pa.types.is_timestamp(values.type):
        text = values.cast(pa.timestamp(values.type.unit)).cast(pa.string())
        return pc.replace_substring_regex(text, r"\.0+$", "")
    text = values.cast(pa.string())
    is_number = pa.types.is_decimal(values.type) or pa.types.is_floating(values.type)
    return without_exponents(text) if is_number and (may_contain(text, "e") or may_contain(text, "E")) else text


def in_feed_spelling(numbers: pa.Array, settings: Format) -> pa.Array:
    """Numbers that a file stores as numbers, written as its text would be, so that one conversion reads both."""
    return numbers if settings.decimal == "." else pc.replace_substring(numbers, ".", settings.decimal)
