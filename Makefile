PYTHON ?= python3
BIN := .venv/bin

# Tests start many processes, and without cached bytecode each would compile torch anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint benchmark

run: .venv/installed
	$(BIN)/streamlit run app.py $(ARGS)

# Two workers share the cores, so an idle thread of one must not spin while the other works.
test: export OMP_WAIT_POLICY = PASSIVE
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
