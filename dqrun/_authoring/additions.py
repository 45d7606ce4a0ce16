"""Adding a feed to dqrun.yml and rows to a seed, as text, so that what people wrote there stays as it is."""

import csv
import io
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from dqrun._authoring.proposals import Cells
from dqrun._config.loading import FILE_NAME
from dqrun._errors import DqrunError
from dqrun._files.rule_seeds import column_name, find_seed_header

_BOM = "\ufeff"


def feed_as_yaml(name: str, feed: dict[str, Any]) -> str:
    return yaml.safe_dump({name: feed}, sort_keys=False, allow_unicode=True, width=1000)


def rows_as_csv(columns: list[str], rows: Iterable[Cells], delimiter: str = ",", line_end: str = "\n") -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=line_end)
    writer.writerows([row.get(column, "") for column in columns] for row in rows)
    return text.getvalue()


def with_feed(path: Path, name: str, feed: dict[str, Any]) -> str:
    mark, lines, line_end = _lines_of(path)
    before = yaml.safe_load("".join(lines)) or {}
    tree = yaml.compose("".join(lines), yaml.SafeLoader)
    sections = tree.value if isinstance(tree, yaml.MappingNode) else []
    position = next((position for position, (key, _) in enumerate(sections) if key.value == "feeds"), None)
    indent, end = 2, len(lines)
    if position is None:
        lines.append("feeds:" + line_end)
        end += 1
    else:
        key, feeds = sections[position]
        if before["feeds"]:
            indent = feeds.value[0][0].start_mark.column
        else:
            lines[key.start_mark.line] = re.sub(r": *(\{ *\}|null|~)", ":", lines[key.start_mark.line], count=1)
        end = sections[position + 1][0].start_mark.line if position + 1 < len(sections) else end
        # Blank lines and comments at the margin belong to what follows.
        while not lines[end - 1].strip() or lines[end - 1].startswith("#"):
            end -= 1
    lines[end:end] = [" " * indent + line + line_end for line in feed_as_yaml(name, feed).splitlines()]
    try:
        after = yaml.safe_load("".join(lines))
    except yaml.YAMLError:
        after = None
    if after != before | {"feeds": (before.get("feeds") or {}) | {name: feed}}:
        raise DqrunError(
            f"The feed cannot be added to {FILE_NAME} as that is laid out. Leave out --write, and paste it."
        )
    return mark + "".join(lines)


def with_rows(path: Path, declared_delimiter: str | None, rows: list[Cells]) -> str:
    """In the seed's own delimiter, line ends and order of columns. Columns that it lacks are added on the right."""
    mark, lines, line_end = _lines_of(path)
    start, delimiter = find_seed_header(lines, declared_delimiter)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    records = [(start + reader.line_num - 1, cells) for cells in reader if cells]
    columns = [column_name(label) for label in records[0][1]]
    added = list(dict.fromkeys(name for row in rows for name in row if name not in columns))
    columns += added
    for last_line, cells in records if added else []:
        more = added if cells is records[0][1] else [""] * (len(columns) - len(cells))
        lines[last_line] = delimiter.join([lines[last_line].rstrip("\r\n"), *more]) + line_end
    return mark + "".join(lines) + rows_as_csv(columns, rows, delimiter, line_end)


def replace_files(texts: dict[Path, str]) -> None:
    """All are written beside their places first, so that a full disk changes none."""
    drafts = {path.resolve(): path.resolve().with_name(f".{path.name}.new") for path in texts}
    try:
        for (path, draft), text in zip(drafts.items(), texts.values(), strict=True):
            draft.write_bytes(text.encode())
            if path.exists():
                shutil.copymode(path, draft)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _lines_of(path: Path) -> tuple[str, list[str], str]:
    """The byte-order mark if there is one, the lines with an end on each, and the first line's end."""
    text = path.read_bytes().decode() if path.exists() else ""
    found = re.search(r"\r\n|\r|\n", text)
    line_end = found[0] if found else "\n"
    lines = io.StringIO(text.removeprefix(_BOM).rstrip("\x1a"), newline="").readlines()
    if lines and not lines[-1].endswith(("\r", "\n")):
        lines[-1] += line_end
    return _BOM if text.startswith(_BOM) else "", lines, line_end
