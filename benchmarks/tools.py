"""Each tool's project for the workload, how to run it, and how to read its counts of failures by rule name."""

import csv
import json
import re
import shutil
import subprocess
import sys
from copy import deepcopy
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from benchmarks import workload
from benchmarks.databases import Databases
from benchmarks.timing import Run, timed
from benchmarks.workload import Rule

REPOSITORY = Path(__file__).resolve().parents[1]
Counts = dict[str, int]


class Dqrun:
    def __init__(self, folder: Path, profile: dict[str, Any], rules: list[Rule]) -> None:
        self.folder = _dbt_project(folder, profile)
        write_yaml(folder / "packages.yml", {"packages": [{"local": str(REPOSITORY)}]})
        (folder / "dbt_packages").mkdir(exist_ok=True)
        (folder / "dbt_packages" / "dqrun").unlink(missing_ok=True)
        (folder / "dbt_packages" / "dqrun").symlink_to(REPOSITORY)
        self.write_rules(rules)
        self.write_feeds({"delivered": {}})

    def write_feeds(self, changes: dict[str, dict[str, Any]]) -> None:
        """Each feed is the usual one with its changes."""
        usual = {"data_source": "bench", "files": "landing/*.csv", "key": "invoiceid", "columns": workload.COLUMNS}
        feeds = {name: deepcopy(usual) | own for name, own in changes.items()}
        write_yaml(self.folder / "dqrun.yml", {"settle_seconds": 0, "feeds": feeds})

    def write_rules(self, rules: list[Rule]) -> None:
        assigned = [
            {
                "data_quality_data_source_code": "bench",
                "data_quality_rule_id": rule["data_quality_rule_id"],
                "rule_process_step_code": "PRE_STAGE" if rule["check_name"] == "new_file" else "POST_STAGE",
            }
            for rule in rules
        ]
        _write_csv(self.folder / "seeds" / "data_quality_rule.csv", rules)
        _write_csv(self.folder / "seeds" / "data_quality_rule_execute.csv", assigned)

    def check(self) -> tuple[Run, Counts]:
        return self._judged("check", "bench", "main.invoice", "--key", "invoiceid", state="PASSED")

    def run(self, files: dict[str, Path]) -> tuple[Run, Counts]:
        self._land(files)
        return self._judged("run", state="PUBLISHED", batches=len(files))

    def check_in_session(self) -> tuple[Run, Counts]:
        """The second check of a process, timed from within."""
        run = timed([sys.executable, Path(__file__).with_name("in_session.py")], self.folder)
        found = json.loads(run.output)
        return Run(found["seconds"], found["cpu_seconds"], run.gigabytes), found["counts"]

    def statements(self, files: dict[str, Path]) -> int:
        """Those that a run sends through dbt, besides BEGIN and COMMIT, and a bulk load for each file."""
        self._land(files)
        command = [sys.executable, "-m", "dqrun", "run", "--verbose"]
        log = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True).stderr
        return len(re.findall(r"On dqrun: (?!BEGIN|ROLLBACK|Close|/\*.*\*/\s*commit; begin)", log)) + len(files)

    def command(self, *arguments: str) -> Run:
        return timed([sys.executable, "-m", "dqrun", *arguments, "--json"], self.folder)

    def _land(self, files: dict[str, Path]) -> None:
        for name in ("landing", "archive"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
        (self.folder / "landing").mkdir()
        for name, file in files.items():
            (self.folder / "landing" / name).hardlink_to(file)

    def _judged(self, *arguments: str, state: str, batches: int = 1) -> tuple[Run, Counts]:
        run = self.command(*arguments)
        reported = json.loads(run.output)["batches"]
        if [batch["state"] for batch in reported] != [state] * batches:
            raise RuntimeError(f"dqrun {arguments[0]} did not end with {batches} {state}: {run.output[:2000]}")
        return run, {rule["rule_name"]: rule["fail_count"] for rule in reported[-1]["rules"]}


class DbtTests:
    """dbt's own generic tests where it has one, and one more for any condition."""

    def __init__(self, folder: Path, databases: Databases, rules: list[Rule], peers: Path) -> None:
        pinned = [f"{name}=={version(name)}" for name in ("dbt-core", "dbt-duckdb", "dbt-postgres", "duckdb")]
        self._program = _installed(peers / "dbt", pinned) / "dbt"
        self.folder = _dbt_project(folder, databases.profile)
        invoice = {"name": "invoice", "data_tests": [dbt_test(rule, databases.engine) for rule in rules]}
        write_yaml(
            folder / "models" / "sources.yml",
            {"sources": [{"name": "main", "tables": [invoice, {"name": "customer"}]}]},
        )
        (folder / "macros").mkdir(exist_ok=True)
        (folder / "macros" / "holds.sql").write_text(
            "{% test holds(model, condition) %}select * from {{ model }} where not ({{ condition }}){% endtest %}"
        )

    def test(self, *flags: str) -> tuple[Run, Counts]:
        run = timed([self._program, "test", *flags], self.folder)
        results = json.loads((self.folder / "target" / "run_results.json").read_text())["results"]
        return run, {result["unique_id"].split(".")[2]: result["failures"] for result in results}


class Soda:
    def __init__(self, folder: Path, databases: Databases, peers: Path) -> None:
        self._program = _installed(peers / "soda", ["soda-duckdb==4.28.0", f"duckdb=={version('duckdb')}"]) / "soda"
        self.folder = folder
        connection = {"database": databases.profile["path"]}
        write_yaml(folder / "source.yml", {"type": "duckdb", "name": "dq", "connection": connection})

    def verify(self) -> tuple[Run, Counts]:
        contract = workload.FOLDER / "soda_contract.yml"
        run = timed([self._program, "contract", "verify", "-ds", "source.yml", "-c", contract], self.folder, (0, 1))
        found = re.findall(r"\| (\w+) +\| level: .*_count: (\d+)", run.output)
        # Soda counts the extra copies of a key, and the others every copy. No key here has more than two.
        return run, {name: int(count) * (2 if name.startswith("uq_") else 1) for name, count in found}


def dbt_test(rule: Rule, engine: str) -> dict[str, Any]:
    column, check, value = rule["data_name"], rule["check_name"], rule["check_value"]
    config = {"severity": "warn"} | ({"where": rule["row_filter"]} if rule["row_filter"] else {})
    arguments: dict[str, Any] = {"column_name": column}
    if check in ("unique", "in_set"):
        config["fail_calc"] = "coalesce(sum(n_records), 0)"
    if check == "in_set":
        check, arguments["values"] = "accepted_values", value.split("|")
    elif check == "references":
        check, arguments = "relationships", arguments | {"to": "source('main', 'customer')", "field": column}
    elif check == "matches":
        matches = f"{column} ~ '^{value}$'" if engine == "postgres" else f"regexp_matches({column}, '^{value}$')"
        check, arguments = "holds", {"condition": matches}
    elif check in ("between", "length", "expression"):
        measured = f"length({column})" if check == "length" else column
        bounds = [f"{measured} {op} '{rule[cell]}'" for cell, op in _BOUNDS.items() if rule[cell]]
        check, arguments = "holds", {"condition": value or " and ".join(bounds)}
    return {check: {"name": rule["rule_name"], "arguments": arguments, "config": config}}


_BOUNDS = {"min_value": ">=", "max_value": "<="}


def _installed(environment: Path, requirements: list[str]) -> Path:
    """The folder of programs of an environment with these requirements."""
    uv = [sys.executable, "-m", "uv", "--quiet"]
    if not environment.exists():
        subprocess.run([*uv, "venv", "--python", sys.executable, environment], check=True)
    subprocess.run([*uv, "pip", "install", "--compile-bytecode", "--python", environment, *requirements], check=True)
    return environment / "bin"


def _dbt_project(folder: Path, profile: dict[str, Any]) -> Path:
    project = {"name": "bench", "profile": "bench", "flags": {"send_anonymous_usage_stats": False}}
    write_yaml(folder / "dbt_project.yml", project)
    write_yaml(folder / "profiles.yml", {"bench": {"target": "dev", "outputs": {"dev": profile}}})
    return folder


def write_yaml(path: Path, document: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(document, sort_keys=False))


def _write_csv(path: Path, rows: list[Rule]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
