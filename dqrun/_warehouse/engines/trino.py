"""Trino. Its client can send nothing but SQL, so rows go in as JSON texts, each as long as a statement may be."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dqrun._warehouse.engine import Engine
from dqrun._warehouse.file_lock import file_lock_after_writes

if TYPE_CHECKING:
    import pyarrow as pa

# The default of query.max-length. It counts UTF-16 units, of which a text never has more than bytes in UTF-8.
_STATEMENT_BYTES = 1_000_000
_BATCH_ROWS = 10_000
_PERMANENT = {
    "PERMISSION_DENIED",
    "QUERY_TEXT_TOO_LARGE",
    "QUERY_HAS_TOO_MANY_STAGES",
    "COMPILER_ERROR",
    "QUERY_EXCEEDED_COMPILER_LIMIT",
    "TOO_MANY_ARGUMENTS",
}
_UNAVAILABLE = {
    "ABANDONED_QUERY",
    "ADMINISTRATIVELY_KILLED",
    "ADMINISTRATIVELY_PREEMPTED",
    "NO_NODES_AVAILABLE",
    "PAGE_TRANSPORT_ERROR",
    "PAGE_TRANSPORT_TIMEOUT",
    "REMOTE_HOST_GONE",
    "REMOTE_TASK_ERROR",
    "REMOTE_TASK_MISMATCH",
    "SERVER_SHUTTING_DOWN",
    "SERVER_STARTING_UP",
    "TOO_MANY_REQUESTS_FAILED",
    "TRANSACTION_CONFLICT",
}
_UNFINISHED_WRITES = """
    select query_id from system.runtime.queries
    where state not in ('FINISHED', 'FAILED') and "user" = current_user
        and regexp_like(query, '(?m)^(alter|create|delete|drop|insert|merge) ')
        and regexp_like(query, '"dqrun_(ledger|stage|flagged|rejects|answers)|_dq_batch_i[d]')"""


class Trino(Engine):
    @staticmethod
    def anchor_paths(credentials: Any, root: Path) -> None:
        for name in ("cert", "client_certificate", "client_private_key", "keytab", "krb5_config"):
            if isinstance(path := getattr(credentials, name, None), str):
                setattr(credentials, name, str(root / path))

    def connect(self) -> None:
        super().connect()
        self.session.execute("select 1")  # The client connects with its first statement.

    def literal(self, text: str) -> str:
        """As trino__dq_literals, for the way in which dbt-trino cuts SQL into statements."""
        quoted = super().literal(text)
        if not any(part in quoted for part in (";", "--", "\\'")):
            return quoted
        return "U&" + quoted.replace("\\", r"\005C").replace(";", r"\003B").replace("--", r"\002D\002D")

    def message_of(self, error: BaseException) -> str:
        """Without the driver's wrapping, and without a position in SQL that the reader never sees."""
        text = super().message_of(error)
        wrapped = re.search(
            r'Trino\w+Error\(type=\w+, name=\w+, message="(?:line \d+:\d+: )?(.*)", query_id=', text, re.S
        )
        return wrapped[1] if wrapped else text

    @contextmanager
    def lock(self, name: str, outlives_connection: bool, wait_seconds: float) -> Iterator[None]:
        with file_lock_after_writes(self.session, name, wait_seconds, lambda _: self._await_writes(wait_seconds)):
            yield

    def load(self, relation: str, rows: "pa.RecordBatchReader") -> None:
        """Trino parses and plans each cell of a `values` list, but a text only once."""
        with self._cursor() as cursor:
            cursor.execute(f"select * from {relation} limit 0").fetchall()
            casts = ", ".join(f"cast(cells[{n}] as {column[1]})" for n, column in enumerate(cursor.description, 1))
            start = f"insert into {relation} select {casts} from unnest(cast(json_parse('["
            end = "]') as array(array(varchar)))) as sent (cells)"
            for chunk in _chunks(rows, _STATEMENT_BYTES - len((start + end).encode())):
                cursor.execute(start + chunk + end).fetchall()

    @contextmanager
    def stream(self, select: str, schema: "pa.Schema") -> Iterator["pa.RecordBatchReader"]:
        import pyarrow as pa

        with self._cursor() as cursor:
            cursor.execute(select)
            chunks = iter(lambda: cursor.fetchmany(_BATCH_ROWS), [])
            batches = (pa.record_batch(list(zip(*chunk, strict=True)), schema=schema) for chunk in chunks)
            yield pa.RecordBatchReader.from_batches(schema, batches)

    def is_unavailable(self, error: BaseException) -> bool:
        from trino.exceptions import HttpError, OperationalError

        # An OperationalError is one of the connection, the metastore or the object store.
        return (
            isinstance(error, HttpError | OperationalError)
            or getattr(error, "error_type", None) == "INSUFFICIENT_RESOURCES"
            or getattr(error, "error_name", None) in _UNAVAILABLE
        )

    def is_permanent(self, error: BaseException) -> bool:
        return getattr(error, "error_name", None) in _PERMANENT

    def _cursor(self) -> "closing[Any]":
        """The driver's own. dbt's would tokenize each statement, and fetch all of a result at once."""
        return closing(self.handle.handle.cursor())

    def _await_writes(self, wait_seconds: float) -> None:
        """Those of this user's other feeds and gates are among them, which costs only time."""
        deadline, awaited = time.monotonic() + wait_seconds, self.session.execute(_UNFINISHED_WRITES)
        while awaited:
            if time.monotonic() >= deadline:
                raise TimeoutError
            time.sleep(0.5)
            awaited = [query for query in self.session.execute(_UNFINISHED_WRITES) if query in awaited]


def _chunks(rows: "pa.RecordBatchReader", most_bytes: int) -> Iterator[str]:
    """The rows as JSON arrays of text, joined by commas and ready to go between quotes in SQL."""
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    chunk: list[str] = []
    size = 0
    for batch in rows:
        for cells in zip(*map(_texts, batch.columns), strict=True):
            row = encode(cells).replace("'", "''")
            length = len(row.encode()) + 1
            if chunk and size + length > most_bytes:
                yield ",".join(chunk)
                chunk, size = [], 0
            chunk.append(row)
            size += length
    if chunk:
        yield ",".join(chunk)


def _texts(column: "pa.Array") -> list[str | None]:
    import pyarrow as pa

    texts = column.cast(pa.string()).to_pylist()
    if not pa.types.is_floating(column.type):
        return texts
    return [{"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}.get(text, text) for text in texts]


ENGINE = Trino
