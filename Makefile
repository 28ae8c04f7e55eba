PYTHON ?= python3
BIN := .venv/bin
EXTRAS ?= dev

.PHONY: run test check bench screenshots

run: .venv/.has-app
	$(BIN)/recsys app

test: .venv/.has-$(EXTRAS)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

check: .venv/.has-$(EXTRAS)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

bench: .venv/.has-bench
	$(BIN)/python -m benchmarks.speed $(DATA)

screenshots: .venv/.has-dev
	$(BIN)/python -m docs.screenshots

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-app: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.has-%: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
