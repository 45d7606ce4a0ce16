PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALLED := .venv/.installed
export DO_NOT_TRACK := 1

.PHONY: demo test lint

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[dev]'
	touch $@

demo: $(INSTALLED)
	PATH="$(BIN):$$PATH" bash examples/demo.sh demo

test: $(INSTALLED)
	$(BIN)/pytest --quiet --numprocesses 2 --dist loadscope

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
