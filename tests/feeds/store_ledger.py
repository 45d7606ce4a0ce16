"""Writes the fixture of the current ledger format. Run it once for each new format:

PYTHONPATH=tests python -m feeds.store_ledger
"""

import json
import os
import tempfile
from pathlib import Path

from feeds.orders import RULES, accept, deliver, set_up
from feeds.sheets import exported, repair
from support.project import Project, rule
from support.warehouses import DuckDBWarehouse


def stored_table(project, name):
    described = project.sql(f"describe {name}")
    columns = ", ".join(
        f"{column} {kind.lower().replace('double', 'double precision')}" for column, kind, *_ in described
    )
    return {"columns": columns, "rows": project.sql(f"select cast(columns(*) as text) from {name}")}


def live_a_second_feed(project):
    """Fills what the orders leave empty: arrivals, measures, a receipt's lines and a repair. Returns its batches."""
    rules = [rule("not_null", "amount", type="DROP"), rule("anomaly"), rule("schema_change")]
    project.rules(*rules, source="returns")
    feed = {"files": "returns/*.csv", "columns": {"id": "integer", "amount": "integer"}, "key": "id"}
    project.settings(feeds={"returns": feed | {"expect": {"cron": "0 7 * * *"}, "receipt": "outbox/{stem}.csv"}})
    project.write("returns/r.csv", "id,amount\n1,10\n2,\n")
    parent = project.dqrun("run", "--json").batch["batch_id"]
    repaired = repair(project, parent, [row | {"amount": "20"} for row in exported(project, parent)], "--json")
    return [{"batch_id": parent}, repaired.batch]


def main():
    os.environ["LOGNAME"] = "steward"
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder), DuckDBWarehouse(Path(folder))).reset()
        returns = live_a_second_feed(project)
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
            "main.returns",
            *(f"main_dq.{name}" for name in project.tables("main_dq") if not name.startswith("data_quality")),
        ]
        ledger = {
            "tables": {name: stored_table(project, name) for name in names},
            "shown": [project.dqrun("show", batch["batch_id"], "--json").batch for batch in returns + batches],
        }
        (version,) = project.sql("select max(format_version) from main_dq.dqrun_ledger")[0]
    Path(__file__).with_name("fixtures").joinpath(f"ledger_format_{version}.json").write_text(json.dumps(ledger) + "\n")


if __name__ == "__main__":
    main()
