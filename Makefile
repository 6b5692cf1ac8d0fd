PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: run test test-browser test-typescript bench stress crosscheck simulate openapi lock

run: .venv/.run
	$(BIN)/betahat serve $(ARGS)

test: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto

test-browser: .venv/.test
	$(BIN)/pytest -q -m browser

test-typescript:
	cd examples/typescript && npm install --silent --no-audit --no-fund && npm run --silent check

bench: .venv/.bench
	$(BIN)/python -m benchmarks $(ARGS)

stress: .venv/.test
	$(BIN)/python -m tests.stress $(ARGS)

crosscheck: .venv/.test
	$(BIN)/python -m tests.crosscheck $(ARGS)

simulate: .venv/.test
	$(BIN)/python -m tests.simulate $(ARGS)

openapi: .venv/.run
	$(BIN)/betahat openapi > openapi/openapi.json

lock: .venv/.run
	$(PIP) uv
	$(BIN)/uv pip compile --quiet --no-header --no-annotate --universal --python-version 3.11 \
		pyproject.toml --group test --group bench -o requirements.lock

# requirements.lock pins every version; each stamp installs only what its targets need.
.venv/.run: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(PIP) "pip>=25.1"
	$(PIP) --constraint requirements.lock --editable .
	touch $@

.venv/.test .venv/.bench: .venv/.%: .venv/.run
	$(PIP) --constraint requirements.lock --group test --group $*
	touch $@
