"""`check`: a data source's rules on a table where it stands."""

from datetime import date

from dqrun._checking.judging import discard_work_tables, judge_rows
from dqrun._checking.outcomes import outcome_of
from dqrun._checking.rule_tables import current_rules
from dqrun._errors import DqrunError
from dqrun._ledger.records import Record
from dqrun._outcome import Outcome
from dqrun._workspace import Workspace


def check_relation(
    workspace: Workspace, data_source: str, relation: str, day: date | str | None, options: Record, sync: bool
) -> Outcome:
    job = workspace.macros.begin_check(data_source, relation, current_rules(workspace, sync), day, options)
    try:
        batch = judge_rows(workspace, job)
    except (DqrunError, KeyboardInterrupt):
        discard_work_tables(workspace, job.batch)
        raise
    return outcome_of(workspace, [batch])
