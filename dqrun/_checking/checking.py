"""`check`: a data source's rules on a table where it stands."""

from contextlib import suppress

from dqrun._checking.judging import judge_table
from dqrun._checking.rule_tables import current_rules
from dqrun._errors import DqrunError
from dqrun._outcome import Outcome
from dqrun._stewarding.reading import outcome_of
from dqrun._warehouse.warehouse import Record
from dqrun._workspace import Workspace


def check_relation(workspace: Workspace, arguments: Record, options: Record, sync: bool) -> Outcome:
    """`arguments` and `options` are those of the macro _begin_check."""
    warehouse = workspace.warehouse
    tables = current_rules(workspace, sync)
    begun = warehouse.call(
        "_begin_check", **arguments, tables=tables, options=workspace.settings.for_macros() | options
    )
    batch = begun["scope"]["batch"]
    try:
        judge_table(workspace, "_finish_check", begun["cells"], begun["scope"])
    except (DqrunError, KeyboardInterrupt):
        discard_work_tables(workspace, batch)
        raise
    return outcome_of(workspace, [batch])


def discard_work_tables(workspace: Workspace, batch: Record) -> None:
    with suppress(DqrunError):  # The error that led here is the one to report.
        workspace.warehouse.session.rollback()
        workspace.warehouse.call("_drop_work_tables", batch=batch)
        workspace.warehouse.call("_commit")
