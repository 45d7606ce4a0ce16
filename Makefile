PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable
PYTEST := $(BIN)/pytest --quiet
# These start dbt many times. They run under test-slow, to keep `make test` short.
LONG_TESTS := tests/examples tests/gates/test_dbt_commands.py tests/gates/test_rule_seeds.py tests/checks/test_large_tables.py
export DO_NOT_TRACK := 1

.PHONY: demo test test-slow test-browser test-opensearch test-spark lint bench

demo: .venv/.dev
	rm -rf demo
	PATH="$(BIN):$$PATH" bash examples/demo.sh demo

test: .venv/.dev
	$(PYTEST) --numprocesses 2 --dist loadscope $(addprefix --ignore=,$(LONG_TESTS))

test-slow: .venv/.dev
	$(PYTEST) --numprocesses 2 --dist loadscope $(LONG_TESTS)
	$(PYTEST) --numprocesses 2 tests/slow

test-browser: .venv/.dev
	$(PYTEST) tests/browser

test-opensearch: .venv/.dev
	$(PYTEST) tests/opensearch

test-spark: .venv/.spark
	$(PYTEST) --numprocesses 2 --engines spark @tests/spark/suite.txt
	$(PYTEST) --numprocesses 2 --engines thrift @tests/spark/suite_thrift.txt

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ARGS)

.venv/.dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(INSTALL) '.[dev]'
	touch $@

.venv/.spark: .venv/.dev
	$(INSTALL) '.[dev,spark]'
	touch $@
