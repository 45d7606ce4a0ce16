"""Writes the fixture of the current ledger format. Run it once for each new format:

PYTHONPATH=tests python -m feeds.store_ledger
"""

import json
import tempfile
from pathlib import Path

from feeds.orders import RULES, accept, deliver, set_up
from support.project import Project, rule
from support.warehouses import DuckDBWarehouse


def stored_table(project, name):
    described = project.sql(f"describe {name}")
    columns = ", ".join(
        f"{column} {kind.lower().replace('double', 'double precision')}" for column, kind, *_ in described
    )
    return {"columns": columns, "rows": project.sql(f"select cast(columns(*) as text) from {name}")}


def main():
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder), DuckDBWarehouse(Path(folder))).reset()
        rules = [
            rule("layout", step="PRE_STAGE", threshold=50),
            *RULES[1:],
            rule("row_count", value="control.Rows", step="PRE_STAGE"),
        ]
        set_up(project, rules, control={"file": "{stem}.ctl"}, statistics={"group_by": "amount"})
        for stem, records in (("1", ["1,10", "2,", "x,3"]), ("2", ["4,-4", "5,"])):
            deliver(project, f"{stem}.csv", *records)
            project.write(f"landing/{stem}.ctl", f"Rows={len(records)}\n")
        batches = project.dqrun("run", "--json", "--vars", "{dq_date: 2024-05-31}").json["batches"]
        accept(project, batches[1])

        names = [
            "main.orders",
            *(f"main_dq.{name}" for name in project.tables("main_dq") if "data_quality" not in name),
        ]
        ledger = {
            "tables": {name: stored_table(project, name) for name in names},
            "shown": [project.dqrun("show", batch["batch_id"], "--json").batch for batch in batches],
        }
        (version,) = project.sql("select max(format_version) from main_dq.dqrun_ledger")[0]
    Path(__file__).with_name("fixtures").joinpath(f"ledger_format_{version}.json").write_text(json.dumps(ledger) + "\n")


if __name__ == "__main__":
    main()
