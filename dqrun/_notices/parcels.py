"""Making a destination's pending events into what it is sent: notices, or documents."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from dqrun._checking.outcomes import describe
from dqrun._config.destinations import Notify, Sink
from dqrun._ledger.records import Record
from dqrun._notices.dispatch import Parcel
from dqrun._notices.documents import VIEWS, Document, document
from dqrun._notices.notice import SAMPLE_VALUES, Event, Notice, Story, batch_notice
from dqrun._notices.problems import stored_problem
from dqrun._workspace import Workspace

_BATCHES_AT_A_TIME = 200


class Packer:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._call = workspace, workspace.warehouse.call
        self._target = workspace.warehouse.session.target_name
        self._stories: dict[str, Story] = {}

    def notices(self, events: list[Record], destination: Notify) -> dict[str, Notice]:
        """By subject, for the events that the destination wants."""
        unread = list({event["batch_id"] for event in events if event["batch_id"]} - set(self._stories))
        for start in range(0, len(unread), _BATCHES_AT_A_TIME):
            self._read_stories(unread[start : start + _BATCHES_AT_A_TIME])
        notices = {event["subject"]: self._notice(event, destination) for event in events}
        return {subject: each for subject, each in notices.items() if each and each.event in destination.events}

    def of_notices(self, notices: dict[str, Notice], url: str, patience: float) -> list[Parcel]:
        from dqrun._notices.channel import Channel  # Apprise takes half a second to load.

        channel = Channel(url, patience)
        return [Parcel([subject], iter([partial(channel.send, notice)])) for subject, notice in notices.items()]

    def of_documents(self, events: list[Record], sink: Sink, url: str, patience: float) -> list[Parcel]:
        """A parcel for each batch, whole. Its rows are read only as they are sent."""
        from dqrun._notices.search_index import SearchIndex

        index = SearchIndex(sink, url, patience)
        subjects = defaultdict(list)
        for event in events:
            subjects[event["batch_id"]].append(event["subject"])
        return [
            Parcel(of_batch, index.requests_for(self._documents(batch_id, sink.values)))
            for batch_id, of_batch in subjects.items()
        ]

    def _notice(self, row: Record, destination: Notify) -> Notice | None:
        if row["state"] == "PROBLEM":
            problem, words = stored_problem(row["reason"])
            notice = problem.notice(self._workspace.command("dqrun", *words), self._target, destination.values)
            return notice if destination.follows(problem.data_source) else None
        at = row["recorded_at"].isoformat(timespec="seconds") + "Z"
        event = Event(row["state"], row["progress"], row["reason"], row["user_name"], at)
        return batch_notice(event, self._stories[row["batch_id"]], destination.values)

    def _read_stories(self, batch_ids: list[str]) -> None:
        empty_columns = defaultdict(list)
        for column in self._call("_empty_columns", batch_ids=batch_ids):
            empty_columns[column["batch_id"]].append(column)
        for batch in describe(self._workspace, self._workspace.ledger.batches(batch_ids), SAMPLE_VALUES):
            columns = empty_columns[batch.batch_id]
            self._stories[batch.batch_id] = Story(
                batch,
                self._target,
                self._workspace.command("dqrun", "show", batch.batch_id),
                is_empty=any(column["row_count"] == 0 for column in columns),
                null_columns=[column["column_name"] for column in columns],
            )

    def _documents(self, batch_id: str, values: bool) -> Iterator[tuple[str, Document]]:
        def rows(view: str, rule_id: int | None = None) -> list[Record]:
            table = self._call("_mart_rows", name=view, batch_id=batch_id, rule_id=rule_id)
            return [dict(zip(table.column_names, row, strict=True)) for row in table.rows]

        [batch], summaries = rows("batch"), rows("rule_summary")
        read = {"batch": [batch], "rule_summary": summaries}
        # Results are capped for each rule, so taking one rule at a time bounds the memory.
        stored = dict.fromkeys(summary["data_quality_rule_id"] for summary in summaries if summary["stored_count"])
        for view in VIEWS:
            for rule_id in stored if view == "rule_results" else [None]:
                for position, row in enumerate(read[view] if view in read else rows(view, rule_id)):
                    yield view, document(view, row, batch, position, values)
