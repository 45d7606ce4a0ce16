"""The exceptions that reach users."""


class DqrunError(Exception):
    """Something a person has to put right. The message says what is wrong and what to do next."""


class GateClosed(DqrunError):
    """A batch is held or a check failed. Raised only by `Outcome.raise_for_status`."""


class Unavailable(DqrunError):
    """The warehouse or the disk failed, through no fault of the batch, so the same work can be tried again."""


class SqlError(DqrunError):
    """The warehouse refused a statement."""
