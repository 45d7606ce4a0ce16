"""The templates, scripts and style that the report and the console share."""

import base64
import gzip
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import jinja2

from dqrun._report import limits
from dqrun._version import __version__
from dqrun._wording import counted, example, failures, iso

SCRIPTS = (
    "elements.js",
    "wording.js",
    "router.js",
    "charts.js",
    "decisions.js",
    "overview.js",
    "source.js",
    "batch.js",
)


@dataclass(frozen=True)
class Bundle:
    """A page's script and style, which stand inside it. Its content policy allows no others."""

    script: str
    style: str
    policy: str


class Front:
    def __init__(self, *packages: str) -> None:
        """The assets of `packages` are looked at before the report's."""
        self._loader = jinja2.ChoiceLoader([jinja2.PackageLoader(p, "assets") for p in (*packages, "dqrun._report")])
        self._jinja = jinja2.Environment(loader=self._loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
        self._jinja.filters |= {"count": "{:,}".format, "counted": counted, "example": example, "moment": _moment}
        self._jinja.globals.update(failures=failures, most=limits.CARDS, version=__version__)

    def render(self, template: str, **values: Any) -> str:
        return self._jinja.get_template(template).render(values)

    def bundle(self, scripts: Sequence[str], styles: Sequence[str] = (), allowed: str = "") -> Bundle:
        script, style = '"use strict";\n' + self._joined(scripts), self._joined(["page.css", *styles])
        policy = f"default-src 'none'; img-src data:; script-src '{_digest(script)}'; style-src '{_digest(style)}'"
        return Bundle(script, style, "; ".join(filter(None, [policy, allowed])))

    def _joined(self, names: Sequence[str]) -> str:
        return "\n".join(self._loader.get_source(self._jinja, name)[0] for name in names)


def compressed(document: object) -> bytes:
    text = json.dumps(document, separators=(",", ":"), default=_as_text, allow_nan=False)
    return gzip.compress(text.encode(), compresslevel=6, mtime=0)


def _moment(at: datetime) -> str:
    return f"{at.day} {at:%b %Y, %H:%M}"


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _as_text(value: date) -> str:
    return iso(value) if isinstance(value, datetime) else value.isoformat()
