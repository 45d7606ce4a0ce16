"""The time as the ledger keeps it."""

from datetime import UTC, datetime


def utc_now() -> datetime:
    """Without a zone, so that it compares with the ledger's timestamps."""
    return datetime.now(UTC).replace(tzinfo=None)
