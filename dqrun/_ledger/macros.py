"""The entry points of the dbt package, which are in macros/api. No other file names a macro."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date, datetime
from functools import cached_property
from typing import Any, Literal

from dqrun._clock import utc_now
from dqrun._config.feed import Feed
from dqrun._config.settings import Settings
from dqrun._errors import Location
from dqrun._ledger.records import (
    BatchRecord,
    Job,
    LedgerSql,
    Marking,
    MartSql,
    PastBatch,
    Place,
    Plan,
    PreparedRule,
    Record,
    ScriptQuestion,
    Survey,
    TrialPlace,
)
from dqrun._outcome import RuleChange
from dqrun._warehouse.warehouse import Warehouse

# What the runner has seen or been asked. The macros say which state follows.
Fact = Literal[
    "claimed", "staged", "finished", "failed", "lost", "found_running", "stopped", "resumed", "abandoned", "withdrawing"
]


class Macros:
    def __init__(self, warehouse: Warehouse, settings: Settings) -> None:
        self._warehouse, self._declared = warehouse, settings.for_macros()

    # The project and its rules

    @cached_property
    def project(self) -> Record:
        return self._call("_api_project")

    def rule_table(self, name: str) -> Record:
        return self._call("_api_rule_table", name=name)

    def deploy_rules(self, seeds: dict[str, Record], is_built: bool) -> tuple[Record, list[RuleChange]]:
        """Both rule tables, and the cells that this has changed."""
        found = self._call("_api_deploy_rules", seeds=seeds, is_built=is_built)
        names = RuleChange.__dataclass_fields__
        return found["tables"], [RuleChange(**{name: cell[name] for name in names}) for cell in found["changes"]]

    def survey(self, tables: Record, relation: str | None = None) -> Survey:
        found = self._call("_api_survey", tables=tables, relation=relation, feeds=self._declared["feeds"])
        gates = [Place(**g, kind="gate", at=Location.of(g["node"]["original_file_path"])) for g in found["gates"]]
        return Survey(**found | {"gates": sorted(gates, key=lambda gate: str(gate.name))})

    def review_rules(
        self, place: Place, cells: list[Record], options: Record, with_sql: bool = False
    ) -> tuple[list[PreparedRule], list[Record], str | None]:
        """The place's rules, the faults in choosing them, and why others were left out."""
        found = self._call("_api_review_rules", place=vars(place), cells=cells, options=options, with_sql=with_sql)
        return [PreparedRule(**rule) for rule in found["rules"]], found["faults"], found["left_out_reason"]

    def selftest(self, only_tidy: bool = False) -> list[Record]:
        return self._call("_api_selftest", only_tidy=only_tidy)

    # The ledger

    def open_ledger(self, to_write: bool) -> LedgerSql:
        return LedgerSql(**self._call("_api_open_ledger", to_write=to_write))

    def mart_sql(self, *views: str) -> MartSql:
        return MartSql(**self._call("_api_mart_sql", views=views))

    def commit(self, discard: BatchRecord | None = None) -> None:
        self._call("_api_commit", discard=discard)

    def record_deliveries(
        self, destination: str, subjects: list[str], message: str | None = None, delivered: bool = True
    ) -> None:
        row = {"destination": destination, "delivered": delivered, "message": message, "recorded_at": utc_now()}
        if subjects:
            self._call("_api_record_deliveries", rows=[row | {"subject": subject} for subject in subjects])

    def prune(self, before: datetime, dry_run: bool) -> Record:
        return self._call("_api_prune", before=before, dry_run=dry_run)

    # Batches

    def batch(self, batch_id: str) -> BatchRecord:
        return self._batch("_api_batch", batch_id=batch_id)

    def recent_batches(self, limit: int, data_source: str | None) -> list[BatchRecord]:
        return list(map(BatchRecord.of, self._call("_api_recent_batches", limit=limit, data_source=data_source)))

    def evidence(self, sampled: list[str], limit: int, overridden: list[str]) -> list[list[Record]]:
        """The first failures of each rule in some batches, and the overrides of others."""
        if not (sampled or overridden):
            return [[], []]
        return self._call("_api_evidence", sampled=sampled, limit=limit, overridden=overridden)

    def note(self, batch: BatchRecord, fact: Fact, reason: str | None = None, by: str | None = None) -> BatchRecord:
        return self._batch("_api_note", batch=batch, fact=fact, reason=reason, by=by)

    def override(
        self, batch: BatchRecord, rule_ids: Sequence[int | str], reason: str, by: str | None, terms: Record
    ) -> BatchRecord:
        """`terms` are `days` and `quarantine`. Returns the batch, or the later build that is held in its place."""
        return self._batch("_api_override", batch=batch, rule_ids=list(rule_ids), reason=reason, by=by, **terms)

    def accept(self, batch: BatchRecord, rule_ids: Sequence[int | str], reason: str, by: str | None) -> BatchRecord:
        return self._batch("_api_accept", batch=batch, rule_ids=list(rule_ids), reason=reason, by=by)

    # Repairs and withdrawals

    def sign_resumption(self, batch: BatchRecord, reason: str, by: str | None) -> None:
        self._call("_api_sign_resumption", batch=batch, reason=reason, by=by)

    def left_out(self, batch: BatchRecord, feed: Feed) -> Record:
        return self._call("_api_left_out", batch=batch, feed=feed)

    def open_repair(
        self, parent: BatchRecord, plan: Plan, fields: Record, tables: Record, reason: str, by: str | None
    ) -> BatchRecord:
        arguments = {"parent": parent, "feed": plan.feed, "plan": plan.to_stored(), "fields": fields}
        return self._batch("_api_open_repair", **arguments, tables=tables, reason=reason, by=by)

    def begin_withdrawal(self, batch: BatchRecord, tables: Record, reason: str, by: str | None) -> list[Record]:
        """The earlier batches whose rows may have to come back."""
        return self._call("_api_begin_withdrawal", batch=batch, tables=tables, reason=reason, by=by)

    def gather_rows(
        self, batch: BatchRecord, source: BatchRecord, copy: BatchRecord, plan: Plan, since: Record
    ) -> bool:
        """True once no older batch is needed."""
        return self._call("_api_gather_rows", batch=batch, source=source, copy=copy, feed=plan.feed, merged_since=since)

    def drop_gathered_rows(self, batch: BatchRecord, copy: BatchRecord) -> None:
        self._call("_api_drop_gathered_rows", batch=batch, copy=copy)

    def withdraw(self, batch: BatchRecord, tables: Record, reason: str, by: str | None) -> BatchRecord:
        return self._batch("_api_withdraw", batch=batch, tables=tables, reason=reason, by=by)

    # A feed's steps

    def plan_feed(self, feed: Feed, tables: Record) -> Record:
        """The `cells` of its rules, and the `fields` that each of its batches starts with."""
        # The control record is not known yet, or there will be none.
        options = self._declared | {"control": None if feed.has_control else {}}
        return self._call("_api_plan_feed", feed=feed, tables=tables, options=options)

    def open_batches(self, tables: list[tuple[Plan, Record]], retried: BatchRecord | None) -> list[BatchRecord]:
        """A batch for each table's plan and fields."""
        parts = [{"feed": _plain(plan.feed), "fields": fields, "plan": plan.to_stored()} for plan, fields in tables]
        return list(map(BatchRecord.of, self._call("_api_open_batches", parts=parts, retried=retried)))

    def table_to_load(self, batch: BatchRecord, plan: Plan, purpose: Literal["stage", "rejects"]) -> str:
        return self._call("_api_table_to_load", batch=batch, feed=plan.feed, purpose=purpose)

    def judge_file(self, batch: BatchRecord, plan: Plan, file: Record) -> BatchRecord:
        return self._batch("_api_judge_file", **self._of_feed(batch, plan), file=file)

    def publish(self, members: list[tuple[BatchRecord, Plan]], run_again: str) -> list[BatchRecord]:
        parts = [{"batch": _plain(batch), "feed": _plain(plan.feed), "cells": plan.cells} for batch, plan in members]
        published = self._call("_api_publish", parts=parts, options=self._declared, run_again=run_again)
        return list(map(BatchRecord.of, published))

    def validated_rows(self, batch: BatchRecord, plan: Plan) -> str:
        return self._call("_api_validated_rows", batch=batch, feed=plan.feed)

    # Arrivals and receipts

    def note_arrivals(self, feed: Feed, facts: list[Record], schedule: str, judged_until: datetime) -> None:
        self._call("_api_note_arrivals", feed=feed, facts=facts, schedule=schedule, judged_until=judged_until)

    def excuse(self, feed: Feed, times: list[Record], reason: str, by: str | None) -> list[Record]:
        return self._call("_api_excuse", feed=feed, times=times, reason=reason, by=by)

    def keep_failed_lines(self, batch: BatchRecord, plan: Plan) -> None:
        self._call("_api_keep_failed_lines", **self._of_feed(batch, plan))

    # Rules on rows

    def begin_check(
        self, data_source: str, relation: str, tables: Record, day: date | str | None, options: Record
    ) -> Job:
        """`options` are `key`, `statistics`, and the name of the `control` relation."""
        arguments = {"data_source": data_source, "name": relation, "tables": tables, "date": day}
        return self._job("_api_begin_check", **arguments, options=self._declared | options)

    def rows_of(self, batch: BatchRecord, plan: Plan | None, copy: BatchRecord | None = None) -> Job:
        arguments = self._of_feed(batch, plan) if plan else {"batch": batch, "options": self._declared}
        return self._job("_api_rows_of", **arguments, copy=copy)

    def ask_scripts(self, job: Job) -> list[ScriptQuestion]:
        return [ScriptQuestion(**each) for each in self._call("_api_ask_scripts", cells=job.cells, scope=job.scope)]

    def judge_rows(self, job: Job, is_trial: bool = False) -> BatchRecord:
        return self._batch("_api_judge_rows", cells=job.cells, scope=job.scope, is_trial=is_trial)

    def learn(self, data_source: str, relation: str, tables: Record, asked: Record) -> Record:
        """What was found for each of the `rules`, and the `lines` that say so."""
        arguments = {"data_source": data_source, "name": relation, "feeds": self._declared["feeds"]}
        return self._call("_api_learn", **arguments, tables=tables, asked=asked)

    def export(self, batch: BatchRecord, job: Job, marking: Marking) -> tuple[str, list[str]]:
        """The select, and the names of its columns."""
        found = self._call("_api_export", batch=batch, cells=job.cells, scope=job.scope, **asdict(marking))
        return found["sql"], found["names"]

    # Trying rules on past batches

    def begin_trial(self) -> Record:
        return self._call("_api_begin_trial")

    def rules_to_try(
        self, place: TrialPlace, deployed: Record | None, working: Record, latest: BatchRecord | None
    ) -> Record:
        arguments = {"deployed": deployed, "working": working, "latest": latest, "options": self._declared}
        return self._call("_api_rules_to_try", place=vars(place), **arguments)

    def try_batches(self, pasts: list[PastBatch], trial: Record, rows: Record | None) -> list[Record]:
        plain = [
            {"batch": _plain(past.batch), "stored": past.stored, "feed": past.plan and _plain(past.plan.feed)}
            for past in pasts
        ]
        return self._call("_api_try_batches", context={"dq_trial": trial["id"]}, pasts=plain, trial=trial, rows=rows)

    def drop_trial_tables(self, trial_id: str) -> None:
        self._call("_api_drop_trial_tables", trial_id=trial_id)

    def drop_old_trials(self, names: list[str]) -> None:
        self._call("_api_drop_old_trials", names=names)

    def _of_feed(self, batch: BatchRecord, plan: Plan) -> Record:
        return {"batch": batch, "feed": plan.feed, "cells": plan.cells, "options": self._declared}

    def _call(self, macro: str, **arguments: Any) -> Any:
        return self._warehouse.call(macro, **{name: _plain(value) for name, value in arguments.items()})

    def _batch(self, macro: str, **arguments: Any) -> BatchRecord:
        return BatchRecord.of(self._call(macro, **arguments))

    def _job(self, macro: str, **arguments: Any) -> Job:
        job = self._call(macro, **arguments)
        return Job(BatchRecord.of(job["scope"]["batch"]), **job)


def _plain(value: Any) -> Any:
    if isinstance(value, Feed):
        return value.for_macros()
    return asdict(value) if isinstance(value, BatchRecord) else value
