PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run demo test test-fast lint bench docs clean

run: $(VENV)/.runtime
	@$(BIN)/tooldexd run $(ARGS)

demo: $(VENV)/.runtime
	@$(BIN)/tooldexd demo $(ARGS)

test: $(VENV)/.dev
	$(BIN)/python -m tests.support.downloads
	$(BIN)/pytest -n auto $(ARGS)

test-fast: $(VENV)/.dev
	$(BIN)/pytest -n auto --dist worksteal -m 'not slow and not optin' --max-examples 10 $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks $(ARGS)

docs: $(VENV)/.dev
	UPDATE_DOCS=1 $(BIN)/pytest -q tests/docs tests/store/test_migrations.py

clean:
	rm -rf $(VENV) .cache dist

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "tooldexd needs Python 3.11 or later. Try: make PYTHON=python3.13"; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ $(VENV)/.runtime
