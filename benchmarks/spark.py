"""The 30 rules on Spark with two executor processes, against the floor's three queries on the same cluster.

Both run in this process, on a session that has started. What each takes on 1,000 rows is its start-up: parsing,
planning and the ledger. It exits with 1 when dqrun's time beyond that is over 1.5 times the floor's.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb
import pyspark
from pyspark.sql import SparkSession

import dqrun
from benchmarks import floor, workload
from benchmarks.tools import Counts, Dqrun
from benchmarks.workload import Invoices

CLUSTER = "local-cluster[2,1,1024]"
SMALL_ROWS = 1000
LIMIT = 1.5
PROFILE = {"type": "spark", "method": "session", "host": "127.0.0.1", "schema": "main"}


def start_cluster(folder: Path) -> SparkSession:
    # What the workers need to start executors from the pyspark package.
    os.environ.update(SPARK_HOME=str(Path(pyspark.__file__).parent), SPARK_SCALA_VERSION="2.13")
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="127.0.0.1", DO_NOT_TRACK="1")
    settings = {
        "spark.master": CLUSTER,
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
        "spark.sql.shuffle.partitions": "4",
        "spark.sql.catalogImplementation": "in-memory",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
    }
    session = SparkSession.builder.config(map=settings).getOrCreate()
    session.sql("create schema main")
    return session


def add_tables(session: SparkSession, invoices: Invoices, folder: Path) -> Counts:
    """Returns the right counts, which DuckDB gives."""
    with duckdb.connect(invoices.database(folder), read_only=True) as connection:
        for source, name in (("invoice", invoices.name), ("customer", "customer")):
            path = folder / f"{invoices.name}_{source}.parquet"
            connection.table(source).write_parquet(str(path))
            session.sql(f"create table if not exists main.{name} using parquet location '{path}'")
        return floor.counts(connection, floor.QUERIES)


def floor_counts(session: SparkSession, table: str) -> Counts:
    counts = {}
    for query in floor.QUERIES:
        for old, new in {"regexp_matches": "regexp_like", "from invoice": f"from {table}"}.items():
            query = query.replace(old, new)
        counts |= session.sql(query.replace("from customer", "from main.customer")).collect()[0].asDict()
    return counts


def dqrun_counts(project: Path, table: str) -> Counts:
    outcome = dqrun.check("bench", table, key="invoiceid", project_dir=project, profiles_dir=project)
    return {rule.rule_name: rule.fail_count for rule in outcome.batches[0].rules}


def race(contenders: dict[str, Callable[[str], Counts]], right: dict[Invoices, Counts], runs: int) -> dict[str, float]:
    """Each contender's median seconds beyond start-up. The first round only warms the JVMs."""
    seconds: dict[tuple[str, Invoices], list[float]] = {(name, size): [] for name in contenders for size in right}
    for _ in range(runs + 1):
        for (name, invoices), measured in seconds.items():
            started = time.perf_counter()
            counts = contenders[name](f"main.{invoices.name}")
            measured.append(time.perf_counter() - started)
            if counts != right[invoices]:
                raise RuntimeError(f"{name} gave {counts}, and the right counts are {right[invoices]}")
            print(f"  {name}, {invoices.rows:,} rows: {measured[-1]:.1f} s", file=sys.stderr, flush=True)
    net = {}
    for name in contenders:
        small, large = (statistics.median(seconds[name, invoices][1:]) for invoices in right)
        net[name] = large - small
        print(f"{name}: {large:.1f} s, less {small:.1f} s on {SMALL_ROWS:,} rows = {net[name]:.1f} s")
    return net


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.rows <= SMALL_ROWS or arguments.runs < 1:
        parser.error(f"give more than {SMALL_ROWS} rows, and at least one run")
    with tempfile.TemporaryDirectory(prefix="dqrun-spark-") as temporary:
        folder = Path(temporary)
        project = Dqrun(folder / "project", PROFILE, workload.rules()).folder
        with start_cluster(folder) as session:
            right = {each: add_tables(session, each, folder) for each in map(Invoices, (SMALL_ROWS, arguments.rows))}
            contenders = {
                "floor": lambda table: floor_counts(session, table),
                "dqrun check": lambda table: dqrun_counts(project, table),
            }
            net = race(contenders, right, arguments.runs)
    ratio = net["dqrun check"] / net["floor"]
    print(f"{arguments.rows:,} rows on {CLUSTER}: the same 30 counts, in {ratio:.2f} times the floor (limit {LIMIT})")
    return int(net["dqrun check"] > LIMIT * net["floor"])


if __name__ == "__main__":
    sys.exit(main())
