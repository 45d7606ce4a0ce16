"""Gathering what the macros need to review the rules, so that no broken file hides the faults of another."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from dqrun._checking.rule_tables import RULE_TABLES, read_unsynced
from dqrun._config.feed import Feed
from dqrun._config.loading import FILE_NAME, SettingsError, line_of_setting, load_settings
from dqrun._config.settings import Settings
from dqrun._errors import DqrunError
from dqrun._ledger.records import Record
from dqrun._options import Options, project_root
from dqrun._workspace import Workspace, open_workspace


@dataclass(frozen=True)
class Finding:
    file: str | None
    line: int | None
    rule_id: int | None
    message: str

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: {self.message}" if place else self.message


@dataclass
class Review:
    """A note is worth a look, but is no fault. `places` are the feeds, gates and checked data sources."""

    faults: list[Finding] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)
    places: list[Record] = field(default_factory=list)


def review_project(options: Options, connect: bool = False, describe: bool = False) -> Review:
    root = project_root(options)
    review = Review()
    try:
        settings = load_settings(root)
        declared = _declared(root, dict(settings.feeds), list(settings.scripts))
    except SettingsError as error:
        review.faults += [Finding(FILE_NAME, line, None, message) for line, message in error.faults]
        settings, declared = Settings(), _salvaged(root, error.document)

    try:
        with open_workspace("lint", options, connect=connect, settings=settings) as workspace:
            tables = {name: _readable_table(workspace, name, review) for name in RULE_TABLES}
            modes = {"offline": not connect, "describe": describe}
            found = workspace.warehouse.call("_review_rules", tables=tables, options=declared | modes)
    except DqrunError as error:
        review.faults.append(_finding_of_error(error))
        review.notes.append(Finding(None, None, None, "The rules were not looked at. Put this right, then try again."))
        return review
    faults, notes = ([_finding(each) for each in found[kind]] for kind in ("faults", "notes"))
    return Review(_in_order(review.faults + faults), _in_order(notes), found["places"])


def _readable_table(workspace: Workspace, name: str, review: Review) -> Record | None:
    try:
        return read_unsynced(workspace, name)
    except DqrunError as error:
        review.faults.append(_finding_of_error(error))
        return None


def _salvaged(root: Path, document: dict[str, Any] | None) -> Record:
    """Each feed that is sound by itself, and of the others what can still be told."""
    written, scripts = ((document or {}).get(section, {}) for section in ("feeds", "scripts"))
    if document is None or not isinstance(written, dict) or not isinstance(scripts, dict):
        return {"feeds": None, "layouts": {}, "scripts": None}
    feeds: dict[str, Feed | Record] = {}
    for name, feed in written.items():
        try:
            feeds |= Settings.model_validate({"feeds": {name: feed}}).feeds
        except ValidationError:
            feeds[str(name)] = feed if isinstance(feed, dict) else {}
    return _declared(root, feeds, list(scripts))


def _declared(root: Path, feeds: dict[str, Feed | Record], scripts: list[str]) -> Record:
    layouts = {}
    for name, feed in feeds.items():
        layout = {"at": f"{FILE_NAME}, line {line_of_setting(root, 'feeds', name)}", "name": name}
        if isinstance(feed, Feed):
            trailer = feed.control.trailer if feed.control and not feed.control.file else []
            fields = [group for pattern in trailer for group in re.compile(pattern).groupindex]
            layout |= feed.for_macros() | {"has_control": feed.control is not None, "control_fields": fields}
        else:
            names = {"data_source": feed.get("data_source", name), "table": feed.get("table", name.replace("-", "_"))}
            unknown: Record = {"columns": None, "has_control": True, "control_fields": []}
            layout |= {setting: str(value) for setting, value in names.items()} | unknown
        layouts[name.lower()] = layout
    return {"feeds": layouts, "layouts": layouts, "scripts": scripts}


def _finding(fault: Record) -> Finding:
    file, _, line = (fault["at"] or "").partition(", line ")
    return Finding(file or None, int(line) if line else None, fault["rule_id"], fault["message"])


def _finding_of_error(error: DqrunError) -> Finding:
    placed = re.fullmatch(r"([^\n]+?\.csv), line (\d+): (.*)", str(error), re.DOTALL)
    return Finding(placed[1], int(placed[2]), None, placed[3]) if placed else Finding(None, None, None, str(error))


def _in_order(findings: list[Finding]) -> list[Finding]:
    """A rule that serves several tables is reported once."""
    return sorted(dict.fromkeys(findings), key=lambda finding: (finding.file or "", finding.line or 0))
