"""BigQuery. Rows go in as one Parquet load job, and come out a page at a time."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any

from dqrun._warehouse.engine import Engine
from dqrun._warehouse.file_lock import file_lock_after_writes

if TYPE_CHECKING:
    import pyarrow as pa

_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\0": "\\x00"})
_BATCH_ROWS = 10_000
_CLOCK_SKEW = timedelta(minutes=5)
_OWN_TABLE = re.compile(r"`dqrun_(ledger|stage|flagged)")
# dbt-bigquery keeps only the text of an error. A rate limit passes in seconds, and a daily quota by the next day.
_UNAVAILABLE = re.compile(
    "Exceeded rate limits|Quota exceeded|Too many DML statements|Could not serialize access|[Rr]etrying the job"
    "|[Aa]n internal error|currently unavailable|Max retries exceeded|Connection (aborted|refused|reset)"
    "|Timeout of [0-9.]+s exceeded|Unable to generate access token"
)
_PERMANENT = re.compile(
    "Access Denied|Billing has not been enabled|query is too large|Resources exceeded|limit for bytes billed"
)


class BigQuery(Engine):
    @staticmethod
    def anchor_paths(credentials: Any, root: Path) -> None:
        if credentials.keyfile:
            credentials.keyfile = str(root / credentials.keyfile)

    def literal(self, text: str) -> str:
        return f"'{text.translate(_ESCAPES)}'"

    @contextmanager
    def lock(self, name: str, outlives_connection: bool, wait_seconds: float) -> Iterator[None]:
        with file_lock_after_writes(self.session, name, wait_seconds, lambda at: self._await_jobs(at, wait_seconds)):
            yield

    def load(self, relation: str, rows: "pa.RecordBatchReader") -> None:
        import pyarrow as pa
        import pyarrow.parquet
        from google.cloud import bigquery

        table = self.handle.get_table(relation.replace("`", ""))
        schema = pa.schema(zip((column.name for column in table.schema), rows.schema.types, strict=True))
        # Left to itself, a load would take a DATETIME for a TIMESTAMP, and every decimal for a NUMERIC.
        settings = bigquery.LoadJobConfig(
            source_format="PARQUET",
            schema=table.schema,
            decimal_target_types=["NUMERIC", "BIGNUMERIC"],
            create_disposition="CREATE_NEVER",
            write_disposition="WRITE_APPEND",
        )
        with TemporaryFile() as file:
            has_rows = False
            with pyarrow.parquet.ParquetWriter(file, schema) as writer:
                for batch in rows:
                    writer.write_batch(pa.record_batch(batch.columns, schema=schema))
                    has_rows = has_rows or batch.num_rows > 0
            if has_rows:
                self.handle.load_table_from_file(file, table, rewind=True, job_config=settings).result()

    @contextmanager
    def stream(self, select: str, schema: "pa.Schema") -> Iterator["pa.RecordBatchReader"]:
        import pyarrow as pa

        # By way of dbt, so that the profile's priority, timeout and maximum_bytes_billed hold.
        rows = iter(self.session.connections.raw_execute(select)[1])

        def batches() -> Iterator["pa.RecordBatch"]:
            while some := list(islice(rows, _BATCH_ROWS)):
                yield pa.record_batch([list(column) for column in zip(*some, strict=True)], schema=schema)

        yield pa.RecordBatchReader.from_batches(schema, batches())

    def is_unavailable(self, error: BaseException) -> bool:
        return bool(_UNAVAILABLE.search(str(error)))

    def is_permanent(self, error: BaseException) -> bool:
        return bool(_PERMANENT.search(str(error)))

    def _await_jobs(self, since: datetime, wait_seconds: float) -> None:
        """Only this user's jobs are listed. Those of other feeds are among them, which costs only time."""
        deadline = time.monotonic() + wait_seconds
        for state in ("pending", "running"):
            for job in self.handle.list_jobs(state_filter=state, min_creation_time=since - _CLOCK_SKEW):
                writes = f"`{job.destination.table_id}" if job.job_type == "load" else getattr(job, "query", None)
                while _OWN_TABLE.search(writes or "") and not job.done():
                    if time.monotonic() >= deadline:
                        raise TimeoutError
                    time.sleep(0.5)


ENGINE = BigQuery
