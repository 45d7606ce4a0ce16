"""Which reader a file gets."""

from dqrun._config.layout import FileLayout
from dqrun._files.delimited import read_delimited
from dqrun._files.excel import read_excel
from dqrun._files.faults import FileFault
from dqrun._files.fixed_width import read_fixed_width
from dqrun._files.json_lines import read_json_lines
from dqrun._files.lines import read_lines
from dqrun._files.records import Batches
from dqrun._files.source import Source
from dqrun._files.trailer import Trailer

_LINE_READERS = {"delimited": read_delimited, "fixed_width": read_fixed_width, "jsonl": read_json_lines}


def read_batches(source: Source, layout: FileLayout, trailer: Trailer) -> Batches:
    if not source.size:
        raise FileFault("The file is empty (0 bytes). Have it sent again.")
    file_type = layout.file_type(source.path)
    if file_type == "parquet":
        if trailer.patterns:
            raise FileFault("A Parquet file has no trailer lines. Replace control.trailer with control.file.")
        # Imported here because loading the Parquet library takes longer than reading a small text file.
        from dqrun._files.parquet import read_parquet

        yield from read_parquet(source, layout)
    elif file_type == "excel":
        yield from read_excel(source, layout, trailer)
    else:
        yield from _LINE_READERS[file_type](trailer.removed_from(read_lines(source, layout.format)), layout)
