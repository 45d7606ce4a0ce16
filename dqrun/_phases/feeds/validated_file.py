"""The file that a feed publishes beside its table, and that file's own control file."""

from pathlib import Path

from dqrun import _files
from dqrun._config.feed import fill_file_name
from dqrun._phases.feeds.plan import Plan
from dqrun._phases.workspace import Workspace
from dqrun._warehouse.warehouse import Record


def write_validated_file(workspace: Workspace, batch: Record, plan: Plan) -> None:
    """The control file comes last, so a reader that waits for it gets a whole data file."""
    publish = plan.feed.publish
    if not publish.file:
        return
    pattern = publish.file

    def path_of(published: Record) -> Path:
        return workspace.root / fill_file_name(pattern, published["file_name"], published["batch_id"])

    path = path_of(batch)
    # A write that failed and is made up for now must not bring back what a later batch has replaced.
    if any(path_of(later) == path for later in workspace.warehouse.call("_published_after", batch=batch)):
        return

    import pyarrow as pa

    from dqrun._files.typed_rows import row_schema

    workspace.progress(f"Writing {workspace.shown(path)}")
    schema = pa.schema(
        field.with_name(name) for field, name in zip(row_schema(plan.feed), plan.feed.columns, strict=False)
    )
    select = workspace.warehouse.call("_validated_rows", batch=batch, feed=plan.feed.for_macros(), cells=plan.cells)
    control = path.with_name(fill_file_name("{stem}.ctl", path.name))
    control.unlink(missing_ok=True)
    with workspace.warehouse.stream(select, schema) as rows:
        count = _files.write_rows(rows, path, publish.delimiter)
    fields = {
        "DataFileName": path.name,
        "DataFileCount": str(count),
        "DataFileSha256": _files.file_hash(path),
        "SourceFileName": batch["file_name"],
        "BatchId": batch["batch_id"],
    }
    _files.write_control_file(control, fields, publish.delimiter)
