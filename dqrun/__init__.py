"""dqrun keeps bad data from reaching its readers. Only the names in `__all__` are public."""

from dqrun._api import abandon, check, override, resume, run, show, status
from dqrun._errors import DqrunError, GateClosed
from dqrun._options import Options
from dqrun._outcome import Batch, FailingRow, Outcome, Override, RejectedRecord, RowCounts, RuleResult, WaitingFile
from dqrun._version import __version__

__all__ = [
    "Batch",
    "DqrunError",
    "FailingRow",
    "GateClosed",
    "Options",
    "Outcome",
    "Override",
    "RejectedRecord",
    "RowCounts",
    "RuleResult",
    "WaitingFile",
    "__version__",
    "abandon",
    "check",
    "override",
    "resume",
    "run",
    "show",
    "status",
]
