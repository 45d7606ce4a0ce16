PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable
PYTEST := $(BIN)/pytest --quiet
export DO_NOT_TRACK := 1

.PHONY: demo test test-slow test-browser test-opensearch test-spark lint bench

demo: .venv/.dev
	rm -rf demo
	PATH="$(BIN):$$PATH" bash examples/demo.sh demo

test: .venv/.dev
	$(PYTEST) --numprocesses 2 --dist loadscope

test-slow: .venv/.dev
	$(PYTEST) --numprocesses 2 tests/slow

test-browser: .venv/.dev
	$(PYTEST) tests/browser

test-opensearch: .venv/.dev
	$(PYTEST) tests/opensearch

test-spark: .venv/.spark
	$(PYTEST) --engines spark $$(cat tests/spark/suite.txt)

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
