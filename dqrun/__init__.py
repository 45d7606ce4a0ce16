"""dqrun keeps bad data from reaching its readers. Only the names in `__all__` are public."""

from dqrun._api.batches import abandon, check, override, resume, run, show, status
from dqrun._api.housekeeping import export, prune
from dqrun._errors import DqrunError, GateClosed
from dqrun._options import Options
from dqrun._outcome import (
    Batch,
    Exported,
    FailingRow,
    Outcome,
    Override,
    Pruned,
    RejectedRecord,
    RowCounts,
    RuleResult,
    WaitingFile,
)
from dqrun._version import __version__

__all__ = [
    "Batch",
    "DqrunError",
    "Exported",
    "FailingRow",
    "GateClosed",
    "Options",
    "Outcome",
    "Override",
    "Pruned",
    "RejectedRecord",
    "RowCounts",
    "RuleResult",
    "WaitingFile",
    "__version__",
    "abandon",
    "check",
    "export",
    "override",
    "prune",
    "resume",
    "run",
    "show",
    "status",
]
