"""Each case measures its contenders and gives its targets. "Net" is less the same command's time on 1,000 rows."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks import console, gates, history, idle, reading, trying, workload
from benchmarks.bench import SMALL, Bench, Contender
from benchmarks.databases import FLOOR
from benchmarks.timing import Run, timed
from benchmarks.tools import Counts
from benchmarks.workload import Invoices

MILLION = 1_000_000
CHECK, FLOOR_SQL, SODA, DBT, DBT_STORING = "dqrun check", "floor", "Soda Core", "dbt test", "dbt test --store-failures"
IN_SESSION = "dqrun.check in a session"


@dataclass(frozen=True)
class Target:
    name: str
    measured: float
    limit: float


def check(bench: Bench) -> Iterator[Target]:
    tools = [CHECK, FLOOR_SQL, SODA, DBT, DBT_STORING]
    small = _on_table(bench, "duckdb", SMALL, tools)
    bench.warm_up(small)
    ours_small, floor_small, _, dbt_small, _ = bench.race(small)
    large = _on_table(bench, "duckdb", bench.invoices(10 * MILLION), [*tools, IN_SESSION])
    ours, floor, soda, _, storing, in_session = bench.race(large)
    yield Target("check, 10 million rows, over Soda Core", ours.seconds / soda.seconds, 0.85)
    yield Target("the same in an open session, over Soda Core", in_session.seconds / soda.seconds, 0.6)
    yield Target(f"check, 10 million rows, over {DBT_STORING}", ours.seconds / storing.seconds, 0.5)
    yield Target("check, 10 million rows, net, over the floor", _net(ours, ours_small) / _net(floor, floor_small), 0.65)
    yield Target("check, 1,000 rows, over dbt test", ours_small.seconds / dbt_small.seconds, 0.8)


def help_(bench: Bench) -> Iterator[Target]:
    script = (
        "import atexit, sys; from dqrun._cli import main; "
        "atexit.register(lambda: print(len({'dbt', 'pyarrow'} & set(sys.modules)))); main(['--help'])"
    )
    imported = timed([sys.executable, "-c", script], bench.folder).output.split()[-1]
    command: list[str | Path] = [sys.executable, "-m", "dqrun", "--help"]
    bench.race([Contender("dqrun --help", lambda: (timed(command, bench.folder), {}), {})])
    yield Target("--help, imports of dbt and pyarrow", int(imported), 0)


def many_rules(bench: Bench) -> Iterator[Target]:
    bench.warm_up(_on_table(bench, "duckdb", SMALL, [CHECK], copies=10))
    bench.dbt("duckdb", workload.rules(10)).test("--select", "nn_total")
    contenders = _on_table(bench, "duckdb", bench.invoices(MILLION), [CHECK, DBT_STORING], copies=10)
    (ours,), (storing,) = bench.race(contenders[:1]), bench.race(contenders[1:], most_runs=1)
    yield Target(f"300 rules, 1 million rows, over {DBT_STORING}", ours.seconds / storing.seconds, 0.25)


def postgres(bench: Bench) -> Iterator[Target]:
    bench.warm_up(_on_table(bench, "postgres", SMALL, [CHECK, DBT_STORING]))
    ours_small, floor_small = bench.race(_on_table(bench, "postgres", SMALL, [CHECK, FLOOR_SQL]))
    large = _on_table(bench, "postgres", bench.invoices(MILLION), [CHECK, FLOOR_SQL, DBT_STORING])
    ours, floor, storing = bench.race(large)
    yield Target(f"PostgreSQL, 1 million rows, over {DBT_STORING}", ours.seconds / storing.seconds, 0.75)
    yield Target("PostgreSQL, net, over the floor", _net(ours, ours_small) / _net(floor, floor_small), 1.0)


def feed(bench: Bench) -> Iterator[Target]:
    large = bench.invoices(10 * MILLION)
    bench.warm_up([_delivery(bench, SMALL)])
    ours_small, load_small = bench.race([_delivery(bench, SMALL), _load(bench, SMALL)])
    ours, load = bench.race([_delivery(bench, large), _load(bench, large)])
    ratio = _net(ours, ours_small) / _net(load, load_small)
    yield Target("run, 10 million rows, net, over DuckDB's load plus the floor", ratio, 1.25)
    yield Target("run, 10 million rows, GB", ours.gigabytes, 1.5)


def failing(bench: Bench) -> Iterator[Target]:
    both = [bench.invoices(10 * MILLION), bench.invoices(10 * MILLION, all_failing=True)]
    bench.warm_up([*_on_table(bench, "duckdb", SMALL, [CHECK]), _delivery(bench, SMALL)])
    checks = [_on_table(bench, "duckdb", invoices, [CHECK])[0] for invoices in both]
    for command, contenders in (("check", checks), ("run", [_delivery(bench, invoices) for invoices in both])):
        clean, spoilt = bench.race(contenders, most_runs=1 if command == "run" else None)
        yield Target(f"{command}, every row failing, over the clean run", spoilt.seconds / clean.seconds, 3)
        yield Target(f"{command}, every row failing, GB", spoilt.gigabytes, 1.5)


def hundred_million(bench: Bench) -> Iterator[Target]:
    small, ten, hundred = (
        _on_table(bench, "duckdb", invoices, [CHECK])
        for invoices in (SMALL, bench.invoices(10 * MILLION), bench.invoices(100 * MILLION))
    )
    bench.warm_up(small)
    at_small, at_ten = bench.race(small + ten)
    (at_hundred,) = bench.race(hundred, most_runs=1)
    yield Target(
        "check, 100 million rows, net, over 10 million", _net(at_hundred, at_small) / _net(at_ten, at_small), 12
    )


def small_files(bench: Bench) -> Iterator[Target]:
    bench.warm_up([_delivery(bench, SMALL)])
    (one,), (fifty,) = bench.race([_delivery(bench, SMALL)]), bench.race([_delivery(bench, SMALL, 50)], most_runs=1)
    yield Target("50 small files, each further one over the first", _net(fifty, one) / 49 / one.seconds, 0.25)
    yield Target("statements for each further file", _statements(bench, 2) - _statements(bench, 1), 20)


def many_gates(bench: Bench) -> Iterator[Target]:
    gated, plain = gates.small(bench)
    yield Target("dbt build, 50 small gates, over plain tables (CPU)", gated.cpu_seconds / plain.cpu_seconds, 2.0)
    gated, plain = gates.large(bench)
    yield Target("dbt build, 20 large gates with tests, over ungated", gated.seconds / plain.seconds, 1.0)


def long_history(bench: Bench) -> Iterator[Target]:
    for engine in ("duckdb", "postgres"):
        for command, (fresh, aged) in history.measure(bench, engine).items():
            yield Target(f"{command}, {engine}, 10,000 past batches, over one", aged.seconds / fresh.seconds, 1.5)


def idle_runs(bench: Bench) -> Iterator[Target]:
    one, many, waiting = idle.measure(bench)
    yield Target("idle run, 200 feeds, over one (CPU)", many.cpu_seconds / one.cpu_seconds, 1.5)
    yield Target("idle run, 1,000 files that wait, over none (CPU)", waiting.cpu_seconds / one.cpu_seconds, 1.5)


def console_pages(bench: Bench) -> Iterator[Target]:
    for engine in ("duckdb", "postgres"):
        figures = console.measure(bench, engine)
        yield Target(f"console, {engine}: the slowest page / dqrun status", figures.ready / figures.status, 0.25)
        yield Target(f"console, {engine}: the same, read on demand", figures.on_demand / figures.status, 0.25)
        yield Target(f"console, {engine}: errors of {console.READERS} readers during a run", figures.errors, 0)


def try_rules(bench: Bench) -> Iterator[Target]:
    tried, run = trying.measure(bench)
    yield Target("try, 30 past files, over running them in a fresh project", tried.seconds / run.seconds, 0.5)


def reading_files(bench: Bench) -> Iterator[Target]:
    for kind in reading.KINDS:
        small, large = (reading.megabytes(kind, bench.invoices(n * MILLION).rows) for n in (1, 10))
        print(f"  reading {kind} records: {small:.0f} MB for 1 million, {large:.0f} MB for 10 million", flush=True)
        yield Target(f"memory for reading {kind} records, 10 million over 1 million", large / small, 1.25)
    for kind in reading.WIDE:
        narrow, wide = (reading.seconds_for_columns(kind, columns) for columns in (100, 1000))
        yield Target(f"time for reading {kind}, 1,000 columns over 100", wide / narrow, 12)


CASES: dict[str, Callable[[Bench], Iterator[Target]]] = {
    "check": check,
    "help": help_,
    "rules": many_rules,
    "postgres": postgres,
    "feed": feed,
    "failing": failing,
    "large": hundred_million,
    "files": small_files,
    "gates": many_gates,
    "history": long_history,
    "idle": idle_runs,
    "console": console_pages,
    "try": try_rules,
    "reading": reading_files,
}


def _net(run: Run, small: Run) -> float:
    return run.seconds - small.seconds


def _on_table(bench: Bench, engine: str, invoices: Invoices, tools: list[str], copies: int = 1) -> list[Contender]:
    databases, rules = bench.databases(engine), workload.rules(copies)
    makers: dict[str, Callable[[], Callable[[], tuple[Run, Counts]]]] = {
        CHECK: lambda: bench.dqrun(engine, rules).check,
        IN_SESSION: lambda: bench.dqrun(engine, rules).check_in_session,
        FLOOR_SQL: lambda: partial(bench.floor, databases.floor),
        SODA: lambda: bench.soda().verify,
        DBT: lambda: bench.dbt(engine, rules).test,
        DBT_STORING: lambda: partial(bench.dbt(engine, rules).test, "--store-failures"),
    }

    def on_invoices(run: Callable[[], tuple[Run, Counts]]) -> tuple[Run, Counts]:
        databases.use(invoices)
        return run()

    where, counts = f"{engine}, {_worded(invoices)}, {len(rules)} rules", bench.right_counts(invoices, copies)
    return [Contender(f"{tool}: {where}", partial(on_invoices, makers[tool]()), counts) for tool in tools]


def _delivery(bench: Bench, invoices: Invoices, files: int = 1) -> Contender:
    databases, dqrun = bench.databases("duckdb"), bench.dqrun("duckdb", workload.rules())
    waiting = {f"invoices_{number}.csv": invoices.csv(bench.data) for number in range(files)}

    def run() -> tuple[Run, Counts]:
        databases.use(SMALL, "feed", anew=True)
        measured, counts = dqrun.run(waiting)
        return measured, counts | {"published": databases.sql("select count(*) from delivered")[0][0]}

    counts = bench.right_counts(invoices) | {"published": files * invoices.rows}
    return Contender(f"dqrun run: {files} file of {_worded(invoices)}", run, counts)


def _statements(bench: Bench, files: int) -> int:
    bench.databases("duckdb").use(SMALL, "feed", anew=True)
    waiting = {f"invoices_{number}.csv": SMALL.csv(bench.data) for number in range(files)}
    return bench.dqrun("duckdb", workload.rules()).statements(waiting)


def _load(bench: Bench, invoices: Invoices) -> Contender:
    databases, file = bench.databases("duckdb"), invoices.csv(bench.data)

    def run() -> tuple[Run, Counts]:
        databases.use(SMALL, "feed", anew=True)
        databases.sql("drop table invoice")
        return bench.floor([*FLOOR, "load", databases.profile["path"], str(file)])

    return Contender(f"DuckDB's load, then the floor: {_worded(invoices)}", run, bench.right_counts(invoices))


def _worded(invoices: Invoices) -> str:
    return f"{invoices.rows:,} {'failing ' if invoices.all_failing else ''}rows"
