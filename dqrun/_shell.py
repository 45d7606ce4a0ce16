"""Commands to paste. Wherever there is one spelling that sh, cmd.exe and PowerShell read alike, it is used."""

import os
import re
import shlex
from collections.abc import Iterable

_IS_WINDOWS = os.name == "nt"
_NEEDS_NO_QUOTES = re.compile(r"[\w+=:./-]+")
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'["“”„$`!%]|\\\\|\\$')
_SPECIAL_TO_POWERSHELL = re.compile(r'["“”„`]|\$[^\\]')


def command_line(words: Iterable[str]) -> str:
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if _NEEDS_NO_QUOTES.fullmatch(word):
        return word
    if not _SPECIAL_IN_DOUBLE_QUOTES.search(word):
        return f'"{word}"'
    if not _IS_WINDOWS:
        return shlex.quote(word)
    if not _SPECIAL_TO_POWERSHELL.search(word):
        # A backslash before the closing quote would escape it, and Windows takes either slash.
        return '"' + re.sub(r"\\$", "/", word) + '"'
    # These quotes are PowerShell's alone. A supplier names the file, so it must not become a command in cmd.exe.
    return "TYPE_THE_NAME" if re.search("[&|<>]", word) else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
