"""Calling the engine on a table, for feeds and checks alike."""

from dqrun._errors import DqrunError, SqlError
from dqrun._warehouse.warehouse import Record
from dqrun._workspace import Workspace


def judge_table(workspace: Workspace, macro: str, cells: list[Record], scope: Record) -> None:
    answer_script_rules(workspace, cells, scope)
    workspace.progress(f"Checking {len(cells)} rules on {scope['batch']['table_name']}")
    try:
        workspace.warehouse.call(macro, cells=cells, scope=scope)
    except SqlError as error:
        rule = _rule_that_fails(workspace, cells, scope)
        if rule is None:
            raise
        where = f"{rule['_at']}: " if rule.get("_at") else ""
        raise DqrunError(
            f"{where}Rule {rule['data_quality_rule_id']} ({rule['rule_name']}) does not run on this data. {error} "
            "Correct the rule, so that its SQL works for every row."
        ) from error


def answer_script_rules(workspace: Workspace, cells: list[Record], scope: Record) -> None:
    if any((rule["check_name"] or "").lower() == "script" for rule in cells):
        from dqrun._checking.scripts import run_scripts  # Only now is pyarrow needed.

        run_scripts(workspace, cells, scope)


def _rule_that_fails(workspace: Workspace, cells: list[Record], scope: Record) -> Record | None:
    """All rules share one statement, so the warehouse's error does not say whose it is. Halving finds out."""

    def fail(some: list[Record]) -> bool:
        try:
            workspace.warehouse.call("_try_rules", cells=some, scope=scope)
        except SqlError:
            return True
        workspace.warehouse.session.rollback()
        return False

    while len(cells) > 1:
        first, second = cells[: len(cells) // 2], cells[len(cells) // 2 :]
        cells = first if fail(first) else second
    return cells[0] if cells and fail(cells) else None
