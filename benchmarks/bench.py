"""What the cases share: the databases, each tool's project, and running contenders in turn."""

import json
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks import workload
from benchmarks.databases import FLOOR, Databases, DuckDBFiles, PostgresDatabases
from benchmarks.timing import Run, timed, typical
from benchmarks.tools import Counts, DbtTests, Dqrun, Soda
from benchmarks.workload import Invoices

SMALL = Invoices(1000)


@dataclass(frozen=True)
class Contender:
    """`counts` are what `run` must report. Other rules than those are ignored."""

    name: str
    run: Callable[[], tuple[Run, Counts]]
    counts: Counts


@dataclass
class Bench:
    folder: Path
    runs: int
    scale: float
    cleanup: ExitStack
    figures: dict[str, Run] = field(default_factory=dict)
    _databases: dict[str, Databases] = field(default_factory=dict)

    @property
    def data(self) -> Path:
        return self.folder / "data"

    def invoices(self, rows: int, all_failing: bool = False) -> Invoices:
        return Invoices(max(2 * SMALL.rows, int(rows * self.scale)), all_failing)

    def databases(self, engine: str) -> Databases:
        if engine not in self._databases:
            opened = DuckDBFiles(self.data) if engine == "duckdb" else PostgresDatabases(self.data)
            self._databases[engine] = self.cleanup.enter_context(closing(opened))
        return self._databases[engine]

    def dqrun(self, engine: str, rules: list[workload.Rule]) -> Dqrun:
        return Dqrun(self.folder / "projects" / f"dqrun_{engine}_{len(rules)}", self.databases(engine).profile, rules)

    def dbt(self, engine: str, rules: list[workload.Rule]) -> DbtTests:
        folder = self.folder / "projects" / f"dbt_{engine}_{len(rules)}"
        return DbtTests(folder, self.databases(engine), rules, self.folder / "peers")

    def soda(self) -> Soda:
        return Soda(self.folder / "projects" / "soda", self.databases("duckdb"), self.folder / "peers")

    def floor(self, command: list[str]) -> tuple[Run, Counts]:
        run = timed([*command], self.folder)
        return run, json.loads(run.output)

    def right_counts(self, invoices: Invoices, copies: int = 1) -> Counts:
        kept = self.data / f"{invoices.name}_{copies}.json"
        if not kept.exists():
            kept.write_text(self.floor([*FLOOR, "duckdb", str(invoices.database(self.data)), str(copies)])[0].output)
        return json.loads(kept.read_text())

    def race(self, contenders: list[Contender], most_runs: int | None = None) -> list[Run]:
        """Runs them in turn, so that a slow minute of the machine's falls on all alike. Returns their medians."""
        runs: dict[str, list[Run]] = {each.name: [] for each in contenders if each.name not in self.figures}
        for _ in range(min(self.runs, most_runs or self.runs)):
            for contender in contenders:
                if contender.name in runs:
                    runs[contender.name].append(_verified(contender))
        for name, measured in runs.items():
            self.figures[name] = median = typical(measured)
            each = " ".join(f"{run.seconds:.2f}" for run in measured)
            costs = f"{median.seconds:7.2f} s{median.cpu_seconds:7.1f} CPU s{median.gigabytes:6.2f} GB"
            print(f"  {name:<62}{costs}  ({each})", flush=True)
        return [self.figures[contender.name] for contender in contenders]

    def warm_up(self, contenders: list[Contender]) -> None:
        """An untimed run, so that each has parsed its project and compiled its code."""
        for contender in contenders:
            if contender.name not in self.figures:
                _verified(contender)


def _verified(contender: Contender) -> Run:
    run, counts = contender.run()
    wrong = {name: (counts.get(name), right) for name, right in contender.counts.items() if counts.get(name) != right}
    if wrong:
        raise RuntimeError(f"{contender.name} and the floor disagree on these counts: {wrong}")
    return run
