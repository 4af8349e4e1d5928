# Each target sets up what it needs, in .venv.
PYTHON ?= python3
MINUTES ?= 4
RUN ?= runs/$(shell date +%Y%m%d-%H%M%S)
RUN := $(RUN)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: play train test lint oldest newest

play: .venv/.base
	@$(BIN)/spades play $(ARGS)

train: .venv/.train
	$(BIN)/spades train --minutes $(MINUTES) --out $(RUN)
	$(BIN)/spades eval $(RUN) easy --pairs 100
	$(BIN)/spades eval $(RUN) standard --pairs 200
	$(BIN)/spades eval $(RUN) expert --pairs 50

test: .venv/.dev
	$(BIN)/python -m pytest -q -n auto --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# The tests again, at each end of the ranges in pyproject.toml. Each downloads a torch of its own.
# The oldest releases have no wheels for Pythons after 3.12.
oldest newest:
	$(PYTHON) -m venv --clear .venv/$@
	grep -oE '[a-z0-9_-]+>=[0-9.]+,' pyproject.toml | sed 's/>=/==/; s/,//' > .venv/$@/floors.txt
	.venv/$@/bin/python -m pip install --quiet -e '.[train,plot,web,dev]' \
		$(if $(filter oldest,$@),-c .venv/$@/floors.txt)
	NUMBA_CACHE_DIR=$(CURDIR)/.venv/$@/cache .venv/$@/bin/python -m pytest -q -n auto --dist loadfile $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	@touch $@

.venv/.train: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[train]'
	@touch $@ .venv/.base

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[train,plot,web,dev]'
	@touch $@ .venv/.base .venv/.train
