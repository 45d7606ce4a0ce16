"""One table's rows from a file that has several kinds of line. Each of the file's tables takes a pass of its own."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from dqrun._config.feed import Part
from dqrun._config.record_types import RecordTypes
from dqrun._files.faults import FileFault
from dqrun._files.record_groups import Group, Nesting, Placed, closed_groups
from dqrun._files.records import NO_RECORDS, Fields, Records, concat
from dqrun._files.source import Source, file_hash, open_file
from dqrun._files.spelling import as_text, in_feed_spelling
from dqrun._files.typed_lines import TypedLines
from dqrun._files.typed_rows import type_rows
from dqrun._wording import counted

Cells = dict[str, pa.Array]
_REF_DIGITS = 12


def read_record_type(source: Source, feed: Part, name: str) -> Generator[Callable[[], Fields], None, dict[str, str]]:
    """Returns the file's control values. A line that belongs to no table is rejected in the first."""
    types, lines = RecordTypes(feed.record_types), TypedLines(source, feed)
    nesting, controls = Nesting(types), _FileControls(types, lines, feed)
    is_first = name == types.with_tables[0]
    accounted = [other for other, each in types.types.items() if other == name or (is_first and not each.table)]
    with ExitStack() as files:
        around = [
            _Enclosing(each, name, lines, source, feed, files) for each in types.around(name) if types.is_opener(each)
        ]
        for records, names in lines:
            placed = nesting.place(records, names)
            controls.read(records, names)
            is_stray = pc.is_in(pa.arange(0, len(records)), pa.array(placed.strays, pa.int64()))
            rejects = [_strays(records.only(pc.and_(is_stray, _are(names, each))), each, types) for each in accounted]
            if is_first:
                unknown = records.only(names.is_null())
                rejects += [unknown.rejected("is of no declared record type"), _empty_groups(placed)]
            records, names = records.without(is_stray), names.filter(pc.invert(is_stray))
            is_own = _are(names, name)
            inherited = {label: cells for each in around for label, cells in each.cells(records, names, is_own).items()}
            own = records.only(is_own)
            yield partial(_split, own, lines.splitter(name, own) if own else Fields, inherited, rejects)
        ending = nesting.finish()
        if is_first:
            yield partial(Fields, NO_RECORDS, rejects=[_empty_groups(ending)])
    return controls.values()


class _Enclosing:
    """The values that rows get from the group of one type that they lie in."""

    def __init__(self, name: str, row_type: str, lines: TypedLines, source: Source, feed: Part, files: ExitStack):
        types = RecordTypes(feed.record_types)
        has_table = bool(types.types[name].table)
        self._name, self._lines, self._types = name, lines, types
        self._gives_own_columns = not has_table
        self._closer = types.closer_of(name) if name == row_type or not has_table else None
        self._ref_start = f"{file_hash(source.path)[:_REF_DIGITS]}:" if has_table else ""
        self._latest: Cells = {}
        self._closed: Iterator[Group] = iter(())
        if self._closer:
            # A closing line comes after any number of rows. A second reading runs ahead to it, so that none is held.
            ahead = Source(source.path, files.enter_context(open_file(source.path)), None)
            self._closed = closed_groups(name, iter(TypedLines(ahead, feed)), types)

    def cells(self, records: Records, names: pa.Array, is_row: pa.Array) -> Cells:
        """Groups of one type follow each other, so a row's is the last that opened."""
        opens = _are(names, self._name)
        found = self._of_groups(records.only(opens)) if opens.true_count else {}
        known = [cells for cells in (self._latest, found) if cells]
        if not known:
            return {}
        groups = {label: pa.concat_arrays([cells[label] for cells in known]) for label in known[0]}
        positions = pc.subtract(pc.cumulative_sum(opens.cast(pa.int32())), 0 if self._latest else 1).filter(is_row)
        self._latest = {label: cells[-1:] for label, cells in groups.items()}
        return {label: cells.take(positions) for label, cells in groups.items()}

    def _of_groups(self, openers: Records) -> Cells:
        cells = {self._types.link_of(self._name): concat(self._ref_start, openers.lines)}
        if self._gives_own_columns:
            cells |= _whole(self._name, openers, self._lines, self._types).cells
        if self._closer:
            groups = list(islice(self._closed, len(openers)))
            if len(groups) < len(openers):
                raise FileFault("The file changed while it was being read. Run it again once it is whole.")
            closers = Records(pa.array([g.closing_line for g in groups]), pa.array([g.closing_text for g in groups]))
            cells |= _whole(self._closer, closers, self._lines, self._types).cells
            cells[f"{self._name}_records"] = pa.array([str(group.records) for group in groups])
        return cells


class _FileControls:
    """The lines that a file has once, and how many it has of each type."""

    def __init__(self, types: RecordTypes, lines: TypedLines, feed: Part) -> None:
        self._types, self._lines, self._settings = types, lines, feed.format
        self._counts = Counter[str | None]()
        self._found = dict.fromkeys(types.of_the_file, NO_RECORDS)

    def read(self, records: Records, names: pa.Array) -> None:
        self._counts.update({each["values"]: each["counts"] for each in names.value_counts().to_pylist()})
        for name in self._found:
            found = self._found[name] = self._found[name] + records.only(_are(names, name))
            if len(found) > 1:
                raise FileFault(
                    f"Lines {found.lines[0]} and {found.lines[1]} are both a {name}, and a file has one. "
                    "If two files were joined, have them sent apart."
                )

    def values(self) -> dict[str, str]:
        declared = {label: text for name in self._found for label, text in self._values_of(name)}
        counts = {f"{name}_records": str(self._counts[name]) for name in self._types.types}
        return declared | {"records": str(self._counts.total())} | counts

    def _values_of(self, name: str) -> Iterator[tuple[str, str]]:
        if not self._found[name] and self._counts[None]:
            raise FileFault(
                f"The file has no {name} line, and {counted(self._counts[None], 'line')} of no declared record type. "
                "Have the file corrected, or change that record type's `when`."
            )
        if not self._found[name]:
            raise FileFault(f"The file has no {name} line. It may be cut off: have it sent again.")
        record_type = self._types.types[name]
        layout = record_type.layout(self._settings).model_copy(update={"columns": record_type.columns})
        typed = type_rows(_whole(name, self._found[name], self._lines, self._types), layout)
        if typed.rejects or not typed.rows:
            raise _unreadable(name, typed.rejects)
        for (label, column), values in zip(record_type.columns.items(), typed.rows.columns, strict=False):
            is_number = column.kind in ("decimal", "double")
            text = in_feed_spelling(as_text(values), self._settings) if is_number else as_text(values)
            yield label, text[0].as_py() or ""


def _are(names: pa.Array, name: str) -> pa.Array:
    return pc.equal(names, name).fill_null(False)


def _split(own: Records, split: Callable[[Records], Fields], inherited: Cells, rejects: list[pa.RecordBatch]) -> Fields:
    fields = split(own)
    kept = pc.index_in(fields.records.lines, own.lines)
    fields.cells |= {label: cells.take(kept) for label, cells in inherited.items()}
    fields.rejects += filter(len, rejects)
    return fields


def _whole(name: str, records: Records, lines: TypedLines, types: RecordTypes) -> Fields:
    """Lines that others depend on, so that one which cannot be split is a fault of the file."""
    if not (columns := types.types[name].columns):
        return Fields(records)
    fields = lines.splitter(name, records)(records)
    if fields.fault:
        raise FileFault(fields.fault)
    if fields.rejects:
        raise _unreadable(name, fields.rejects[0])
    return Fields(records, {label: fields.cells_of(label) for label in columns})


def _unreadable(name: str, rejects: pa.RecordBatch | pa.Table) -> FileFault:
    first = rejects[:1].to_pylist()[0]
    return FileFault(
        f"The {name} on line {first['line_number']} cannot be read: {first['reason']}. "
        "Have the file corrected, or change that record type's columns."
    )


def _strays(records: Records, name: str, types: RecordTypes) -> pa.RecordBatch:
    record_type = types.types[name]
    return records.rejected(
        f"is of the type {name}, but no {record_type.closes or record_type.parent} is open above it"
    )


def _empty_groups(placed: Placed) -> pa.RecordBatch:
    """No row would carry such a group's control values, so no rule could miss its rows."""
    groups = placed.empty
    records = Records(pa.array([g.line for g in groups], pa.int64()), pa.array([g.text for g in groups], pa.string()))
    return records.rejected(pa.array([f"opens a {g.name} that has no records" for g in groups], pa.string()))
