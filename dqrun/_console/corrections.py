"""Corrections on their way to `repair`. Each is kept as a file, since a second person must give the very same one."""

import re
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from dqrun._console import statements
from dqrun._errors import DqrunError
from dqrun._files.repair_reading import read_sheet
from dqrun._files.repair_sheet import write_sheet
from dqrun._files.source import file_hash
from dqrun._folders import work_folder
from dqrun._report.history import Row
from dqrun._stewarding.repair_export import OpenRows
from dqrun._wording import storable

# A request for a second person lapses after a week.
_KEPT_SECONDS = 8 * 86400
_SHOWN_ROWS = 200


class Correction(BaseModel):
    """`cells` are those that were changed."""

    model_config = ConfigDict(extra="forbid")

    cells: dict[str, str] = {}
    discard: bool = False


class Corrections(BaseModel):
    lines: dict[int, Correction]


class Drafts:
    def __init__(self, root: Path) -> None:
        self._folder = work_folder(root) / "corrections"

    def keep_typed(self, found: OpenRows, typed: Corrections) -> Path:
        rows = [
            replace(
                row,
                cells=row.cells | {name: storable(text) or None for name, text in change.cells.items()},
                discard="yes" if change.discard else None,
            )
            for row in found.rows
            if (change := typed.lines.get(row.line))
        ]
        if len(rows) < len(typed.lines):
            raise DqrunError("Some of these rows are no longer open, so nothing was done. Reload the page.")
        return self._keep(found, ".csv", lambda path: write_sheet(path, found.feed, found.batch_id, rows, ","))

    def keep_upload(self, found: OpenRows, name: str, content: bytes) -> Path:
        ending = Path(name).suffix.lower()
        if ending not in (".csv", ".xlsx"):
            raise DqrunError("Corrections are a .csv or an .xlsx file. Download one, correct it, and upload that.")
        return self._keep(found, ending, lambda path: path.write_bytes(content))

    def path_of(self, batch_id: str, content_hash: str | None) -> Path:
        name = f"{batch_id}-{content_hash}"
        if re.fullmatch(r"[a-z0-9]+-[0-9a-f]{64}", name):
            for path in (self._folder / name).glob("corrections.*"):
                return path
        raise DqrunError("The console does not have those corrections. To approve them, upload the very same file.")

    def forget(self, path: Path) -> None:
        shutil.rmtree(path.parent, ignore_errors=True)

    def _keep(self, found: OpenRows, ending: str, write: Callable[[Path], object]) -> Path:
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        for folder in self._folder.iterdir():
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                    shutil.rmtree(folder)
        with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            path = Path(scratch, f"corrections{ending}")
            write(path)
            preview(found, path)  # What cannot be read is not kept.
            kept = self._folder / f"{found.batch_id}-{file_hash(path)}"
            kept.mkdir(exist_ok=True)
            return path.replace(kept / path.name)


def preview(found: OpenRows, path: Path) -> Row:
    """What a repair with this file would do, and its first rows with what was changed in each."""
    before = {row.line: row.cells for row in found.rows}
    rows = [row for row in read_sheet(path, found.feed, found.batch_id) if row.line in before]
    if not rows:
        raise DqrunError("None of these rows is still open, so there is nothing to correct. Download them again.")
    discarded = sum(row.is_discarded for row in rows)
    shown = [
        {
            "line": row.line,
            "is_discarded": row.is_discarded,
            "changes": [
                (name, before[row.line].get(name), text)
                for name, text in row.cells.items()
                if (text or None) != (before[row.line].get(name) or None)
            ],
        }
        for row in rows[:_SHOWN_ROWS]
    ]
    statement = statements.corrections(found.feed.table, len(rows) - discarded, discarded, len(before) - len(rows))
    return {"file": file_hash(path), "statement": statement, "rows": shown, "total": len(rows)}
