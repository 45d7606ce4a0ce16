"""Reading the ledger. Only the macros write it, and they say which of its rows are current."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import cached_property

from dqrun._clock import utc_now
from dqrun._ledger.macros import Macros
from dqrun._ledger.records import BatchRecord, LedgerSql, Plan, Record, TrialPlace
from dqrun._outcome import RejectedRecord
from dqrun._warehouse.warehouse import Warehouse

IS_FIRST_OF_SET = "coalesce(set_id, batch_id) = batch_id"
# The condition for the batch that stands for a whole delivery. A repair is none.
IS_DELIVERY = f"parent_batch_id is null and {IS_FIRST_OF_SET}"


class Ledger:
    def __init__(self, warehouse: Warehouse, macros: Macros) -> None:
        self._warehouse, self._macros = warehouse, macros
        self.query, self.literal = warehouse.query, warehouse.literal

    @cached_property
    def sql(self) -> LedgerSql:
        """Reading upgrades an older ledger, and creates none."""
        return self._macros.open_ledger(to_write=False)

    def open_to_write(self) -> None:
        self.sql = self._macros.open_ledger(to_write=True)

    @contextmanager
    def locked(self, name: str, outlives_connection: bool = False, wait_seconds: float | None = None) -> Iterator[None]:
        """Keeps other runs away from `name`, and shows what they have written until now."""
        with self._warehouse.lock(name, outlives_connection, wait_seconds):
            self.open_to_write()
            yield

    @contextmanager
    def locked_tables(self, tables: Iterable[str]) -> Iterator[None]:
        """Always in one order, so that two runs cannot wait for each other."""
        with ExitStack() as held:
            for table in sorted(tables):
                held.enter_context(self.locked(f"table {table}"))
            yield

    def table(self, name: str) -> str:
        return self.sql.tables[name]

    def among(self, column: str, values: Iterable[str]) -> str:
        listed = ", ".join(map(self.literal, values))
        return f"{column} in ({listed})" if listed else "false"

    def timestamp(self, moment: datetime) -> str:
        return f"cast({self.literal(str(moment))} as {self.sql.types.get('timestamp', 'timestamp')})"

    def batches(self, batch_ids: Iterable[str]) -> list[BatchRecord]:
        return self._batches_where(self.among("batch_id", batch_ids))

    def open_batches(self, feed_name: str) -> list[BatchRecord]:
        return self._batches_where(f"kind = 'FEED' and progress <> 'DONE' and feed_name = {self.literal(feed_name)}")

    def batches_of_sets(self, set_ids: set[str]) -> list[BatchRecord]:
        return self._batches_where(self.among("set_id", set_ids)) if set_ids else []

    def feeds_with_steps_left(self) -> set[str | None]:
        open_batches = self._batches_where("kind = 'FEED' and progress <> 'DONE'")
        return {batch.feed_name for batch in open_batches if batch.has_steps_left}

    def members_of(self, batch: BatchRecord) -> list[BatchRecord]:
        """The batches of its set, in the order of their tables; or itself alone."""
        return self.batches_of_sets({batch.set_id}) if batch.set_id else [batch]

    def repairs_of(self, batch: BatchRecord) -> list[BatchRecord]:
        return self._batches_where(f"parent_batch_id = {self.literal(batch.batch_id)}")

    def actions(self, batches: list[BatchRecord]) -> list[Record]:
        """What stewards did about these batches, oldest first. A request that nobody took up says if it still waits."""
        if not self.sql.awaiting:
            return []
        ids = {name for batch in batches for name in (batch.batch_id, batch.item_id)}
        return self.query(f"""
            select taken.*, awaiting.action_id is not null as is_awaiting from {self.table("action")} as taken
            left join {self.sql.awaiting} as awaiting on awaiting.action_id = taken.action_id
            where {self.among("taken.item_id", ids)} or {self.among("taken.batch_id", ids)}
            order by taken.recorded_at, taken.rule_id""")

    def superseded_by(self, batch: BatchRecord) -> list[BatchRecord]:
        condition = f"state = 'SUPERSEDED' and reason like {self.literal(f'Batch {batch.batch_id} %')}"
        return self._batches_where(condition)

    def published_after(self, batch: BatchRecord) -> list[BatchRecord]:
        """Not the other tables of a set, whose validated files have paths of their own."""
        is_later = f"progress = 'PUBLISHED' and recorded_at > {self.timestamp(batch.recorded_at)}"
        later = self._events(batch.feed_name or "", is_later)
        return [each for each in later if each.table_name == batch.table_name or not (batch.set_id or each.set_id)]

    def overtaken_by(self, feed_name: str, file_name: str, arrived_at: datetime) -> str | None:
        """A file that sorts after this one and was published while it waited, or after it had ended in an error."""
        last_try = self._events(feed_name, f"file_name = {self.literal(file_name)}")[-1:]
        since = min([arrived_at, *(event.started_at for event in last_try if event.state == "ERROR")])
        published = self._batches_where(
            f"feed_name = {self.literal(feed_name)} and state = 'PUBLISHED' and started_at > {self.timestamp(since)}"
        )
        names = [each.file_name or "" for each in published if not each.parent_batch_id]
        return next((name for name in reversed(names) if name > file_name), None)

    def plan_of(self, batch: BatchRecord) -> Plan:
        return self.plans_of([batch])[batch.batch_id]

    def plans_of(self, batches: list[BatchRecord]) -> dict[str, Plan]:
        return {row["batch_id"]: Plan.of(json.loads(row["plan"])) for row in self._rows_of("plan", batches)}

    def controls_of(self, batches: list[BatchRecord]) -> dict[str, Record]:
        """Each batch's control record, as the macros take it."""
        controls: dict[str, Record] = {batch.batch_id: {} for batch in batches}
        for row in self._rows_of("control", batches):
            field = {"name": row["field_name"], "text": row["field_value"], "readings": json.loads(row["readings"])}
            controls[row["batch_id"]][row["field_name"].lower()] = field
        return controls

    def latest_batches(self, place: TrialPlace, limit: int) -> list[BatchRecord]:
        """Oldest first. Repairs, withdrawn files and builds that ended in an error are left out."""
        name = self.literal(place.relation or place.label)
        of_table = f"(set_id is null or table_name = {self.literal(place.table)})"
        condition = {
            "FEED": f"feed_name = {name} and {of_table} and parent_batch_id is null and state <> 'WITHDRAWN'",
            "GATE": f"model_name = {name} and table_name = {self.literal(place.table)} and state <> 'ERROR'",
            "CHECK": f"relation_name = {name} and data_source = {self.literal(place.data_source)}",
        }[place.kind]
        return self._records(f"""
            select * from {self.sql.batches} as batches where kind = '{place.kind}' and {condition}
            order by started_at desc limit {int(limit)}""")[::-1]

    def checked_tables(self) -> list[Record]:
        return self.query(f"""
            select data_source, relation_name, max(table_name) as table_name, max(model_name) as model_name
            from {self.table("batch")} where kind = 'CHECK' group by data_source, relation_name order by 1, 2""")

    def summaries(self, batches: list[BatchRecord]) -> list[Record]:
        of_batches = self.among("batch_id", (batch.batch_id for batch in batches))
        may_lapse = any(batch.kind == "GATE" and batch.is_open for batch in batches)
        current = self.sql.summaries if may_lapse else self.sql.quick_summaries
        return self.query(f"select * from {current} as s where {of_batches} order by step desc, rule_id")

    def rejected_records(self, batch: BatchRecord, limit: int) -> list[RejectedRecord]:
        rows = self.query(f"""
            select line_number, column_name, data_value, reason, original_text from {self.table("rejected")}
            where batch_id = {self.literal(batch.batch_id)} order by line_number limit {int(limit)}""")
        return [RejectedRecord(*row.values()) for row in rows]

    def first_use(self, destination: str) -> datetime:
        """When it was first asked about, which bounds how far back it is told. The first call records that."""
        found = self.query(f"""
            select recorded_at from {self.table("delivery")}
            where subject = 'first use' and destination = {self.literal(destination)} order by recorded_at limit 1""")
        if not found:
            self._macros.record_deliveries(destination, ["first use"])
        return found[0]["recorded_at"] if found else utc_now()

    def _rows_of(self, table: str, batches: list[BatchRecord]) -> list[Record]:
        of_batches = self.among("batch_id", (batch.batch_id for batch in batches))
        return self.query(f"select * from {self.table(table)} where {of_batches}")

    def _batches_where(self, condition: str) -> list[BatchRecord]:
        return self._records(f"select * from {self.sql.batches} as batches where {condition} order by started_at")

    def _events(self, feed_name: str, condition: str) -> list[BatchRecord]:
        of_feed = f"feed_name = {self.literal(feed_name)}"
        return self._records(
            f"select * from {self.table('batch')} where {of_feed} and {condition} order by recorded_at"
        )

    def _records(self, select: str) -> list[BatchRecord]:
        return [BatchRecord.of(row) for row in self.query(select)] if self.sql.exists else []
