VENV ?= .venv
PYTHON ?= python3
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: install repro test bench tables

install: $(VENV)/.installed

repro: $(VENV)/.installed
	$(VENV)/bin/dvc repro
	cat metrics.json

test: $(VENV)/.installed-dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check --quiet .
	$(VENV)/bin/lint-imports --no-logo
	$(VENV)/bin/mypy
	OMP_NUM_THREADS=1 $(VENV)/bin/pytest -n 2 --dist loadfile --no-loadscope-reorder

bench: $(VENV)/.installed
	$(VENV)/bin/python -m benchmarks.speed

# make tables TABLES="table2 fast" runs only those.
tables: $(VENV)/.installed
	$(VENV)/bin/python -m benchmarks.grid run $(TABLES)
	$(VENV)/bin/python -m benchmarks.grid report

$(VENV)/.installed: pyproject.toml
	test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet -e .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(VENV)/bin/pip install --quiet -e ".[dev]"
	touch $@
