"""An invoice table of 10 columns, each with about 0.1% bad values, and 30 rules for it."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb

FOLDER = Path(__file__).parent
COLUMNS = {
    "invoiceid": "integer",
    "customerid": "integer",
    "invoicedate": "date",
    **{f"billing{part}": "text" for part in ("address", "city", "state", "country", "postalcode")},
    "total": "decimal(10,2)",
    "storeid": "integer",
}
Rule = dict[str, str]


@dataclass(frozen=True)
class Invoices:
    rows: int
    all_failing: bool = False

    @property
    def name(self) -> str:
        return f"invoices_{self.rows}" + ("_failing" if self.all_failing else "")

    def database(self, data: Path) -> Path:
        """A DuckDB file with `invoice` and `customer`."""
        return _made_once(data / f"{self.name}.duckdb", self._generate)

    def csv(self, data: Path, table: str = "invoice") -> Path:
        def export(path: Path) -> None:
            with duckdb.connect(self.database(data), read_only=True) as connection:
                connection.table(table).write_csv(str(path))

        return _made_once(data / f"{self.name}_{table}.csv", export)

    def _generate(self, path: Path) -> None:
        script = (FOLDER / "generate.sql").read_text()
        if self.all_failing:
            # Every row then breaks two rules.
            spoilt = "select * replace ('Atlantis' as billingcountry, cast(-5.25 as decimal(10,2)) as total)"
            script = script.replace("invoice as select", f"invoice as {spoilt} from (select").rstrip(";\n") + ")"
        with duckdb.connect(path) as connection:
            connection.execute(f"set variable n = {self.rows}; {script}")


def rules(copies: int = 1) -> list[Rule]:
    """Each copy leaves out another store, so that no tool can take one's answer for another's."""
    with (FOLDER / "data_quality_rule.csv").open() as file:
        thirty = list(csv.DictReader(file))
    return [
        rule
        | {
            "data_quality_rule_id": str(copy * len(thirty) + int(rule["data_quality_rule_id"])),
            "rule_name": rule["rule_name"] + (f"_{copy}" if copy else ""),
            "row_filter": f"storeid <> {copy}" if copy else "",
        }
        for copy in range(copies)
        for rule in thirty
    ]


def _made_once(path: Path, make: Callable[[Path], None]) -> Path:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_stem("partial")
        partial.unlink(missing_ok=True)
        make(partial)
        partial.replace(path)
    return path
