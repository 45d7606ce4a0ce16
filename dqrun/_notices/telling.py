"""Doing a command's work and then telling of it, however it ended."""

from collections.abc import Callable

from dqrun._errors import DqrunError
from dqrun._options import Options
from dqrun._outcome import Outcome
from dqrun._workspace import Workspace, open_workspace


def do_and_tell(
    command: str, options: Options, work: Callable[[Workspace], Outcome], words: list[str] | None = None
) -> Outcome:
    """`words` are the command line of a command that runs unattended, so that its errors are worth a notice."""
    is_told = False
    try:
        with open_workspace(command, options) as workspace:
            try:
                outcome = work(workspace)
            except DqrunError as error:
                is_told = _tell(workspace, words, error)
                raise
            is_told = _tell(workspace, words, outcome)
    except DqrunError as error:
        if words and not is_told:
            _tell_outage(options, words, str(error))
        raise
    if words and not is_told and outcome.errors:
        _tell_outage(options, words, "\n".join(outcome.errors))
    return outcome


def _tell(workspace: Workspace, words: list[str] | None, ending: Outcome | DqrunError) -> bool:
    if not (workspace.settings.notify or workspace.settings.sinks):
        return True
    from dqrun._notices.notifying import send_after
    from dqrun._notices.outage import end_outage

    if is_told := send_after(workspace, words, ending):
        end_outage(workspace.root, workspace.options)
    return is_told


def _tell_outage(options: Options, words: list[str], message: str) -> None:
    from dqrun._notices.outage import tell_outage

    tell_outage(options, words, message)
