PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable
# CI sets QUICK to keep within its time.
OPTIONS := --quiet $(if $(QUICK),--quick)
PYTEST := $(BIN)/pytest $(OPTIONS)
# What must pass on every version of dbt: the known answers, the gates, the oracle and the self-test.
ON_EVERY_DBT := tests/examples tests/gates tests/checks/test_row_checks.py tests/test_selftest.py
export DO_NOT_TRACK := 1
# Without bytecode, each of the many processes that the tests start would compile dqrun anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo console test test-postgres test-slow test-dbt-1.12 test-dbt-2 test-browser test-opensearch test-spark
.PHONY: test-trino test-snowflake test-bigquery test-stores lint bench fuzz

demo: .venv/.dev
	rm -rf demo
	PATH="$(BIN):$$PATH" bash examples/demo.sh demo

console: .venv/.dev
	rm -rf demo/bank
	$(BIN)/python examples/console/play.py demo/bank
	$(BIN)/dqrun serve --project-dir demo/bank --watch --open $(ARGS)

test: .venv/.dev
	$(PYTEST) --numprocesses 2 --dist worksteal -m 'not slow' --engines duckdb

test-postgres: .venv/.dev
	$(PYTEST) --numprocesses 2 --dist worksteal -m 'not slow' --engines postgres

test-slow: .venv/.dev
	$(PYTEST) --numprocesses 2 --dist worksteal -m slow

test-dbt-1.12: .venv/dbt-1.12/.done
	.venv/dbt-1.12/bin/pytest $(OPTIONS) --numprocesses 2 --dist worksteal --engines duckdb \
		$(ON_EVERY_DBT) tests/test_session.py

test-dbt-2: .venv/dbt-2/.done
	$(PYTEST) --numprocesses 2 --dist worksteal --dbt=.venv/dbt-2/dbt $(ON_EVERY_DBT)

test-browser: .venv/.dev
	$(PYTEST) tests/browser

test-opensearch: .venv/.dev
	$(PYTEST) tests/opensearch

test-stores: .venv/.stores
	PATH="$$PATH:$(CURDIR)/.venv/minio/bin" $(PYTEST) tests/stores

test-spark: .venv/.spark
	$(PYTEST) --engines spark,thrift -m 'conformance or thrift'

test-trino test-snowflake test-bigquery: test-%: .venv/%/.done
	.venv/$*/bin/pytest $(OPTIONS) --engines $* -m conformance

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ARGS)

fuzz: .venv/.dev
	$(BIN)/uv pip install --quiet --python $(BIN)/python atheris
	PYTHONPATH=tests $(BIN)/python tests/fuzz/readers.py build/fuzz/corpus -max_len=2000 -max_total_time=300 $(ARGS)

# Releases of dbt after 1.12.0 download a binary while installing, which fails behind a firewall.
.venv/.dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(INSTALL) '.[dev]' 'dbt-core<1.12'
	touch $@

.venv/.spark: .venv/.dev
	$(INSTALL) '.[dev,spark]'
	touch $@

.venv/.stores: .venv/.dev
	$(INSTALL) '.[dev,s3,sftp]'
	command -v minio || test -x .venv/minio/bin/minio || \
		micromamba create --quiet --yes --prefix $(CURDIR)/.venv/minio --channel conda-forge minio-server
	touch $@

.venv/dbt-1.12/.done: .venv/.dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(@D)/bin/python --editable '.[dev]' \
		--only-binary dbt-core-experimental-parser dbt-core==1.12.0 dbt-core-experimental-parser==2.0.0a4
	touch $@

.venv/%/.done: .venv/.dev .ci/install-%
	PATH="$(BIN):$$PATH" bash .ci/install-$* $(@D)
	touch $@
