PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmark

run: .venv/installed
	$(BIN)/streamlit run app.py $(ARGS)

test: .venv/installed-dev node_modules/installed
	npm test
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/installed-dev node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run lint

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks.epoch
	$(BIN)/python -m benchmarks.seeds
	$(BIN)/python -m benchmarks.footprint
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.pooling
	$(BIN)/python -m benchmarks.app
	$(BIN)/python -m benchmarks.imports
	$(BIN)/python -m benchmarks.record
	$(BIN)/python -m benchmarks.trainer
	$(BIN)/python -m benchmarks.depth
	$(BIN)/python -m benchmarks.mini_batches

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -r requirements.txt -e .
	touch $@

node_modules/installed: package-lock.json
	npm ci --no-audit --no-fund
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/python -m pip install -q -r requirements-dev.txt
	touch $@
