"""dqrun keeps bad data from reaching its readers. Only the names in `__all__` are public."""

from dqrun._api.authoring import init, lint, rules, suggest
from dqrun._api.batches import abandon, check, override, resume, run, show, status
from dqrun._api.housekeeping import export, prune
from dqrun._api.reporting import notify, report
from dqrun._errors import DqrunError, GateClosed
from dqrun._options import Options
from dqrun._outcome import (
    Batch,
    DestinationResult,
    Exported,
    FailingRow,
    Finding,
    Initialised,
    Notified,
    Outcome,
    Override,
    Pruned,
    RejectedRecord,
    Reported,
    Review,
    RowCounts,
    RuleDescription,
    RuleListing,
    RuleResult,
    RuleSet,
    Suggestion,
    WaitingFile,
)
from dqrun._session import Session
from dqrun._version import __version__

__all__ = [
    "Batch",
    "DestinationResult",
    "DqrunError",
    "Exported",
    "FailingRow",
    "Finding",
    "GateClosed",
    "Initialised",
    "Notified",
    "Options",
    "Outcome",
    "Override",
    "Pruned",
    "RejectedRecord",
    "Reported",
    "Review",
    "RowCounts",
    "RuleDescription",
    "RuleListing",
    "RuleResult",
    "RuleSet",
    "Session",
    "Suggestion",
    "WaitingFile",
    "__version__",
    "abandon",
    "check",
    "export",
    "init",
    "lint",
    "notify",
    "override",
    "prune",
    "report",
    "resume",
    "rules",
    "run",
    "show",
    "status",
    "suggest",
]
