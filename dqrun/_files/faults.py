"""Findings about a whole file, and the limits that lead to some of them."""

MEGABYTE = 1 << 20
MAX_RECORD_BYTES = 16 * MEGABYTE
MAX_FIELDS = 20_000
MAX_LINES_ABOVE_HEADER = 100
MAX_SMALL_FILE_BYTES = 16 * MEGABYTE

# Real data packs 5 to 50 times; a file that is made to exhaust the disk packs about 1,000 times.
MAX_PACKING_RATIO = 200
ALWAYS_UNPACKED_BYTES = 64 * MEGABYTE


class FileFault(Exception):
    """The file cannot be published. The message names the line, the cause and the remedy."""

    def __init__(self, message: str, unread_records: int = 0) -> None:
        super().__init__(message)
        self.unread_records = unread_records


def check_unpacked_size(unpacked: int, packed: int, max_unpacked_mb: int | None) -> None:
    limit = max_unpacked_mb * MEGABYTE if max_unpacked_mb else max(ALWAYS_UNPACKED_BYTES, MAX_PACKING_RATIO * packed)
    if unpacked > limit:
        raise FileFault(
            f"The file unpacks to more than the limit of {limit // MEGABYTE:,} MB. "
            "If it really is that large, raise format.max_unpacked_mb."
        )


def excerpt(text: str, length: int = 80) -> str:
    """Text from a file, quoted for a message: short, on one line, and with no control characters."""
    return repr(text if len(text) <= length else text[:length] + "...")
