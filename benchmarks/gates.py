"""`dbt build` of one project with and without its gates: many small models, and fewer large ones with dbt tests."""

import json
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from benchmarks import workload
from benchmarks.bench import SMALL, Bench, Contender
from benchmarks.timing import Run, timed
from benchmarks.tools import REPOSITORY, Counts, Dqrun, dbt_test, write_yaml
from benchmarks.workload import Invoices

_FIVE_RULES = ("nn_invoiceid", "rg_total_min", "av_billingstate", "re_billingpostalcode", "uq_invoiceid")
_TEN_TESTS = (
    *("nn_invoiceid", "nn_customerid", "nn_invoicedate", "nn_total", "nn_storeid"),
    *("av_billingstate", "av_billingcountry", "av_storeid", "uq_invoiceid", "fk_customerid"),
)
# A failing test would close the gates, and so spare them the publishing.
_ONLY_GOOD_ROWS = """
    delete from invoice where (
        invoiceid in (select invoiceid from invoice group by 1 having count(*) = 1)
        and customerid between 1 and 50000 and invoicedate is not null and total is not null
        and storeid between 1 and 10 and billingstate not in ('ZZ', 'Texas')
        and billingcountry not in ('Atlantis', 'usa')
    ) is not true"""


def small(bench: Bench, models: int = 50) -> list[Run]:
    """Gated, then plain."""
    return _race(bench, SMALL, models, has_tests=False)


def large(bench: Bench, models: int = 20) -> list[Run]:
    return _race(bench, bench.invoices(1_000_000), models, has_tests=True)


def _race(bench: Bench, invoices: Invoices, models: int, has_tests: bool) -> list[Run]:
    contenders = []
    for kind in ("dq_gate", "table"):
        name = f"{kind}_{models}"
        folder = _project(bench, name, kind, models, has_tests)
        counts = {"built": models, "passed": models * len(_TEN_TESTS) if has_tests else 0}
        label = f"dbt build: {models} of {kind}, {invoices.rows:,} rows each"
        contenders.append(Contender(label, partial(_build, bench, invoices, name, folder, has_tests), counts))
    bench.warm_up(contenders)
    return bench.race(contenders)


def _project(bench: Bench, name: str, kind: str, models: int, has_tests: bool) -> Path:
    rules = [rule for rule in workload.rules() if rule["rule_name"] in _FIVE_RULES]
    folder = Dqrun(bench.folder / "projects" / name, bench.databases("duckdb").profile, rules).folder
    shutil.copytree(REPOSITORY / "examples" / "shop" / "macros", folder / "macros", dirs_exist_ok=True)
    settings = yaml.safe_load((folder / "dbt_project.yml").read_text())
    gate = {"key": "invoiceid"} | ({} if has_tests else {"data_source": "bench"})
    settings["models"] = {"bench": {"+materialized": kind, "+meta": {"dqrun": gate}}}
    write_yaml(folder / "dbt_project.yml", settings)

    tests = [dbt_test(rule, "duckdb") for rule in workload.rules() if has_tests and rule["rule_name"] in _TEN_TESTS]
    names = [f"orders_{number}" for number in range(models)]
    described = [{"name": name, "data_tests": [_of_model(test, name) for test in tests]} for name in names]
    sources = [{"name": "main", "tables": [{"name": "invoice"}, {"name": "customer"}]}]
    write_yaml(folder / "models" / "models.yml", {"sources": sources, "models": described})
    for each in names:
        (folder / "models" / f"{each}.sql").write_text("select * from {{ source('main', 'invoice') }}")
    return folder


def _of_model(test: dict[str, Any], model: str) -> dict[str, Any]:
    [(check, given)] = test.items()
    return {check: {"name": f"{model}_{given['name']}", "arguments": given["arguments"]}}


def _build(bench: Bench, invoices: Invoices, name: str, folder: Path, has_tests: bool) -> tuple[Run, Counts]:
    databases = bench.databases("duckdb")
    databases.use(invoices, name)
    if has_tests:
        databases.sql(_ONLY_GOOD_ROWS)
    run = timed([Path(sys.executable).with_name("dbt"), "build", "--select", "bench"], folder)
    results = json.loads((folder / "target" / "run_results.json").read_text())["results"]
    ended = [(result["unique_id"].split(".")[0], result["status"]) for result in results]
    return run, {"built": ended.count(("model", "success")), "passed": ended.count(("test", "pass"))}
