PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: install demo lint test test-slow test-wheel traces flags tables

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/amgail train --flagfile=flags/demo.cfg

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# A file stays on one worker, so that its fixtures train only once.
test: lint
	$(BIN)/pytest -n 2 --dist loadfile

test-slow: install
	$(BIN)/pytest -n 2 -m slow

# As a new user would: the built wheel, in a new environment, away from the checkout.
test-wheel:
	PYTHON=$(PYTHON) bash .ci/wheel

traces: install
	$(BIN)/python -m tests.reference_traces

flags: install
	$(BIN)/python -m tests.flag_reference

tables: install
	$(BIN)/python -m tests.result_tables
