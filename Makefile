PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: install lint test test-server test-contract test-browser test-postgres test-faults demo bench docs

install: $(READY)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Skipwarden needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The server's tests often wait, so there is one more worker than a small machine has cores.
test: $(READY)
	$(BIN)/pytest -q -n 3 --dist worksteal

test-server: $(READY)
	$(BIN)/pytest -q -n 3 --dist worksteal -m server

test-contract test-browser test-postgres test-faults: test-%: $(READY)
	$(BIN)/pytest -q -m $*

demo: $(READY)
	@$(BIN)/python -m examples.demo

bench: $(READY) .cache/peers/.installed
	@$(BIN)/python -m benchmarks.run $(ARGS)

# Semgrep pins other versions of libraries that we use, so the peers have their own environment.
.cache/peers/.installed: benchmarks/requirements.txt
	$(PYTHON) -m venv .cache/peers
	.cache/peers/bin/python -m pip install --quiet --requirement $<
	@touch $@

docs: $(READY)
	$(BIN)/python -m docs.generate
