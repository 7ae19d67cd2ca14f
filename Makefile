PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint requirements

run: .venv/installed
	$(BIN)/peer host $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 5 --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Keeps the pins that still fit. ARGS=--upgrade moves them all.
requirements: .venv/installed-dev
	$(BIN)/uv pip compile pyproject.toml --extra postgres --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make requirements" --quiet --output-file requirements.txt $(ARGS)

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --requirement requirements.txt --editable ".[dev]"
	touch $@
