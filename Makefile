# Each target makes the environment it needs.
PYTHON ?= python3
BIN := .venv/bin
# For test-lowest and test-newest. Without neural there is no torch to download, and TESTS must name tests that need none.
EXTRAS ?= neural,report,cluster
TESTS ?= -n 2

.PHONY: demo test test-lowest test-newest lint

demo: .venv-demo/installed
	.venv-demo/bin/axkit demo

test: .venv/installed
	$(BIN)/pytest $(TESTS)

# The two ends of the ranges in pyproject.toml. The newest libraries need a recent PYTHON, the lowest 3.11 or 3.12.
test-lowest test-newest: test-%: .venv-%/installed
	.venv-$*/bin/pytest $(TESTS)

# The last line finds a circle through a package's own __init__.py, which import-linter does not look for.
lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -c 'import graphlib, grimp; g = grimp.build_graph("axkit", "axsolve", "axcheck"); \
		graphlib.TopologicalSorter({m: g.find_modules_directly_imported_by(m) for m in g.modules}).prepare()'

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	touch $@

.venv/installed: pyproject.toml requirements-dev.txt requirements-test.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@

.venv-lowest/installed: RESOLUTION := lowest-direct
.venv-newest/installed: RESOLUTION := highest
.venv-lowest/installed .venv-newest/installed: pyproject.toml requirements-test.txt
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet uv
	$(@D)/bin/uv pip compile --quiet --python $(@D) --resolution $(RESOLUTION) --extra $(EXTRAS) \
		pyproject.toml --output-file $(@D)/versions.txt
	$(@D)/bin/uv pip install --quiet --python $(@D) --editable . \
		--requirement $(@D)/versions.txt --requirement requirements-test.txt
	touch $@
