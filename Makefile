# Each target makes the environment that it needs.
PYTHON ?= python3
BIN := .venv/bin
# As a variable, the constraints reach the build backend too.
PIP := PIP_CONSTRAINT=constraints.txt $(BIN)/python -m pip install --quiet

.PHONY: demo quick test lint generated clean

demo: .venv/installed
	$(BIN)/kbench install --if-missing spike
	$(BIN)/kbench run --profile soundstream
	$(BIN)/kbench run --profile soundstream --target kelvin-timed --kernels kelvin

# The short tests that need no compiler, simulator or browser.
quick: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --dist worksteal -m 'not slow'

# The tests install the simulators and Bazel in kbench's cache as they need them.
test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/clang-format --dry-run --Werror $$(find sim firmware -name '*.[ch]' -o -name '*.cc') examples/*/*.cc

# The pages that are made from the code. Tests fail while they are out of date.
generated: .venv/installed
	$(BIN)/python scripts/commands_page.py > docs/reference/commands.md
	$(BIN)/python scripts/options_page.py > docs/reference/options.md
	$(BIN)/python scripts/result_schema.py > docs/result.schema.json

clean:
	rm -rf .venv dist kbench-out

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	$(BIN)/python -m compileall -q harness  # as pip does for any other install
	touch $@

.venv/installed-dev: .venv/installed
	$(PIP) --editable '.[dev]'
	touch $@

# The tests again, with each direct dependency at its lower bound. TESTS narrows them.
OLDEST ?= .venv/oldest
TESTS ?= --numprocesses auto --dist worksteal

.PHONY: test-oldest
test-oldest:
	$(PYTHON) -m venv --clear $(OLDEST)
	$(PYTHON) scripts/oldest_requirements.py > $(OLDEST)/requirements.txt
	$(OLDEST)/bin/python -m pip install --quiet --requirement $(OLDEST)/requirements.txt editables
	$(OLDEST)/bin/python -m pip install --quiet --no-build-isolation --no-deps --editable .
	$(OLDEST)/bin/pytest $(TESTS)
