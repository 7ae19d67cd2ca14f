PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-windows lint check-wheels requirements

run: .venv/installed
	$(BIN)/peer host $(ARGS)

test: .venv/installed-dev node_modules/.package-lock.json
	$(BIN)/pytest --numprocesses 5 --dist worksteal $(ARGS)

# Windows' own Python under Wine. It needs root, Debian and micromamba, and keeps 2.6 GB in WINE_HOME.
test-windows: .venv/installed-dev
	tools/wine setup
	tools/wine test $(ARGS)

check-wheels: .venv/installed-dev
	$(BIN)/python tools/wheels.py

lint: .venv/installed-dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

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

# Node is for the browser page's checks alone.
node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
