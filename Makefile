PYTHON ?= python3
BIN := .venv/bin
NPM := PATH="$(CURDIR)/$(BIN):$$PATH" npm --silent --prefix page

.PHONY: run test test-windows lint format page check-wheels requirements

run: .venv/installed
	$(BIN)/python page/build.py
	$(BIN)/peer host $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 5 --dist worksteal $(ARGS)

# Windows' own Python under Wine. It needs root, Debian and micromamba.
test-windows: page
	tools/wine setup
	tools/wine test $(ARGS)

check-wheels: .venv/installed-dev
	$(BIN)/python tools/wheels.py

lint: page
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) run lint

format: page
	$(BIN)/ruff format .
	$(NPM) run format

page: .venv/installed-dev
	$(BIN)/python page/build.py --checks

# Keeps the pins that still fit. ARGS=--upgrade moves them all.
# The last line installs the checkout itself, which builds the page on a platform that knows only this file.
requirements: .venv/installed-dev
	$(BIN)/uv pip compile pyproject.toml --extra postgres --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make requirements" --quiet --output-file requirements.txt $(ARGS)
	echo '-e .' >> requirements.txt

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable ".[page]"
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --requirement requirements.txt --editable ".[dev]"
	touch $@
