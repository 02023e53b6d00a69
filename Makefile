# Every target does its own set-up, in .venv.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
SOURCES := activities database engine ledger model sdk service stores workflows

export PATH := $(CURDIR)/$(BIN):$(PATH)
# The tests start many workers and commands, and each would compile the package anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test quick lowest lint chaos bench pins always

demo: .venv/installed
	$(BIN)/delenda demo

test: .venv/tools
	.ci/programs
	$(BIN)/pytest --numprocesses 3 --dist loadgroup $(ARGS)

# The tests that need no server. Loading other libraries' pytest plug-ins would take seconds.
quick: .venv/tools
	$(BIN)/pytest --quick --quiet --disable-plugin-autoload -p asyncio -p timeout -p xdist $(ARGS)

lowest: .venv/tools
	.ci/programs
	.ci/lowest $(ARGS)

lint: .venv/tools
	$(BIN)/ruff check . .ci/deploy
	$(BIN)/ruff format --check . .ci/deploy
	$(BIN)/mypy -p delenda
	$(BIN)/lint-imports

chaos: .venv/tools
	PYTHONPATH=tests $(BIN)/python -m chaos $(ARGS)

bench: .venv/tools
	$(BIN)/python benchmarks/run.py $(ARGS)

# Needs uv.
pins:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file pins.txt $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

# A strict editable install links each file, so it is made again when the list of files changes.
.venv/files: always | $(BIN)/python
	@find $(SOURCES) -type f ! -name '*.pyc' | sort > $@.new
	@cmp -s $@.new $@ || cp $@.new $@

.venv/installed: .venv/files pyproject.toml pins.txt
	$(PIP) --constraint pins.txt --config-settings editable_mode=strict --editable .
	@touch $@

.venv/pinned: pins.txt | $(BIN)/python
	$(PIP) --no-deps --requirement pins.txt
	@touch $@

.venv/tools: .venv/pinned .venv/installed
	@touch $@
