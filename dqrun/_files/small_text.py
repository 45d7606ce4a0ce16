"""Text files that are small enough to read whole: control files and rule seeds."""

import re
from pathlib import Path

from dqrun._errors import DqrunError, FileError, Location
from dqrun._files.faults import MAX_SMALL_FILE_BYTES, MEGABYTE
from dqrun._files.source import open_file


def read_small_text(path: Path, encoding: str, encoding_remedy: str) -> str:
    """The file's text, with its own line ends and no byte-order mark."""
    with open_file(path) as file:
        data = file.read(MAX_SMALL_FILE_BYTES + 1)
    if len(data) > MAX_SMALL_FILE_BYTES:
        limit = MAX_SMALL_FILE_BYTES // MEGABYTE
        raise DqrunError(f"{path} is larger than the limit of {limit} MB. Check that it is the right file.")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        at = _end_of(path, data[: error.start].decode(encoding, errors="replace"))
        raise FileError(at, f"the byte 0x{data[error.start]:02x} is not valid {encoding}. {encoding_remedy}") from None
    if "\0" in text:
        at = _end_of(path, text.partition("\0")[0])
        raise FileError(at, f"there is a NUL byte, as in a UTF-16 or damaged file. {encoding_remedy}")
    return text.removeprefix("\ufeff")


def _end_of(path: Path, text: str) -> Location:
    return Location.of(path, len(re.findall(r"\r\n|\r|\n", text)) + 1)
