"""Users' regular expressions: Python's language, without the time that Python's engine can take to find no match."""

import json
import re
import subprocess
import sys
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dqrun._files.records import literal

MAX_SECONDS = 5
_MATCH_IN_PYTHON = (
    "import json, re, sys; match = re.fullmatch(*json.load(sys.stdin)); "
    "print(json.dumps(match and match.groupdict('')))"
)
_ANCHORS = {"AT_BEGINNING": "^", "AT_BEGINNING_STRING": "^", "AT_END": "$", "AT_END_STRING": "$"}


class _NotLinear(Exception):
    pass


def named_groups(pattern: str, text: str) -> dict[str, str] | None:
    """None unless all of `text` matches. Raises TimeoutError if only Python's engine can tell, and is too slow."""
    parsed = _parser.parse(pattern)
    try:
        rewritten = f"^(?P<whole>{_for_re2(parsed, parsed.state.flags, text)})$"
        found = pc.extract_regex(pa.array([text]), rewritten)[0].as_py()
    except (_NotLinear, pa.ArrowInvalid):  # RE2 also refuses counts above 1,000.
        return _match_in_a_process(pattern, text)
    return found and {name: found.get(f"g{number}", "") for name, number in parsed.state.groupdict.items()}


def _for_re2(parsed: Any, flags: int, text: str) -> str:
    """The pattern as RE2 must be given it to treat this text as Python would."""

    def rewrite(operation: Any, argument: Any) -> str:
        match str(operation), argument:
            case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN", _:
                # Python says which of the text's characters fit, so \w, \d and (?i) keep their meaning in any script.
                one = _compiler.compile(_parser.SubPattern(_parser.State(), [(operation, argument)]), flags)
                fitting = "".join(literal(character) for character in set(text) if one.fullmatch(character))
                return f"[{fitting}]" if fitting else r"[^\x00-\x{10ffff}]"
            case "BRANCH", (_, branches):
                return f"(?:{'|'.join(_for_re2(branch, flags, text) for branch in branches)})"
            case "SUBPATTERN", (number, added, removed, inner):
                kept = flags & ~(re.ASCII | re.UNICODE) if added & (re.ASCII | re.UNICODE) else flags
                return f"(?{f'P<g{number}>' if number else ':'}{_for_re2(inner, (kept | added) & ~removed, text)})"
            # The two engines capture differently where what is repeated can be empty.
            case ("MAX_REPEAT" | "MIN_REPEAT") as kind, (least, most, inner) if most <= 1 or inner.getwidth()[0]:
                count = f"{{{least},{'' if most == _parser.MAXREPEAT else most}}}"
                return f"(?:{_for_re2(inner, flags, text)}){count}{'?' if kind == 'MIN_REPEAT' else ''}"
            case "AT", place if str(place) in _ANCHORS and "\n" not in text:
                return _ANCHORS[str(place)]
            case "AT", place if str(place) == "AT_BOUNDARY" and text.isascii():
                return r"\b"
        raise _NotLinear

    return "".join(rewrite(*node) for node in parsed)


def _match_in_a_process(pattern: str, text: str) -> dict[str, str] | None:
    """For look-around, back-references and the like. A match cannot be interrupted, but a process can."""
    command = [sys.executable, "-I", "-S", "-c", _MATCH_IN_PYTHON]
    try:
        answer = subprocess.check_output(command, input=json.dumps([pattern, text]).encode(), timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise TimeoutError from None
    return json.loads(answer)
