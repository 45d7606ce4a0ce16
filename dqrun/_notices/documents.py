"""The mart's rows as documents for a search index."""

import hashlib
import json
import math
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from dqrun._ledger.ledger import Ledger
from dqrun._ledger.records import Record

# For each mart view data_quality_<name>: what tells a batch's rows apart, and what may hold the data's values.
VIEWS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "batch": ((), ("reason",)),
    "rule_summary": (("rule_process_step_code", "data_quality_rule_id"), ("expected_value", "actual_value")),
    "rule_results": (("data_quality_result_row_id",), ("table_row_identifier", "data_value")),
    "column_statistics": (("column_position",), ("min_value", "max_value", "mean_value", "stddev_value")),
    "group_statistics": (("group_by", "group_value"), ("group_value",)),
}
_TIMES = ("@timestamp", "started_at", "updated_at", "evaluated_at", "create_record_system_timestamp", "processing_date")
_FRACTIONS = ("pass_percent", "threshold_pass_percent", "present_share", "mean_value", "stddev_value")

# Left to guess, the server would take a first value such as 2007-03-04 for a date, and then refuse all other text.
MAPPINGS = {
    "date_detection": False,
    "dynamic_templates": [
        {"text": {"match_mapping_type": "string", "mapping": {"type": "keyword", "ignore_above": 8000}}},
    ],
    "properties": {name: {"type": "date"} for name in _TIMES} | {name: {"type": "double"} for name in _FRACTIONS},
}

# Its view, its id and its fields.
Document = tuple[str, str, Record]


def documents_of(ledger: Ledger, selects: dict[str, str], values: bool, batch_id: str) -> Iterator[Document]:
    def rows(view: str, of_rule: str = "true") -> list[Record]:
        of_batch = ledger.among("batch_id", [batch_id])
        return ledger.query(f"select * from ({selects[view]}) as mart where {of_batch} and {of_rule}")

    [batch], summaries = rows("batch"), rows("rule_summary")
    read = {"batch": [batch], "rule_summary": summaries}
    # Results are capped for each rule, so taking one rule at a time bounds the memory.
    stored = {f"data_quality_rule_id = {each['data_quality_rule_id']}" for each in summaries if each["stored_count"]}
    for view in VIEWS:
        for of_rule in sorted(stored) if view == "rule_results" else ["true"]:
            for position, row in enumerate(read[view] if view in read else rows(view, of_rule)):
                yield _document(view, row, batch, position, values)


def _document(view: str, row: Record, batch: Record, position: int, values: bool) -> Document:
    """The id depends only on which row it is, so sending it again replaces it."""
    identity, with_values = VIEWS[view]
    # A hash of a value can be undone by guessing, so without values the row's place stands for it.
    parts = [position if name in with_values and not values else row[name] for name in identity]
    digest = hashlib.sha256(json.dumps([_plain(part) for part in parts]).encode()).hexdigest()[:20]
    shared = {name: batch[name] for name in ("data_quality_data_source_code", "table_name", "file_name")}
    fields = shared | row | {"@timestamp": batch["started_at"]}
    return (
        view,
        f"{batch['batch_id']}-{digest}" if identity else batch["batch_id"],
        {name: _plain(value) for name, value in fields.items() if values or name not in with_values},
    )


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds") + "Z"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal | float):
        return float(value) if math.isfinite(value) else None
    return value
