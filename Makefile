# Each target sets up what it needs, in .venv.
PYTHON ?= python3
MINUTES ?= 4
RUN ?= runs/$(shell date +%Y%m%d-%H%M%S)
RUN := $(RUN)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile -c constraints.txt

.PHONY: play web train install-web install-train docs tutorials test quick-test kernels table-kernels training-kernels lint examples other-browsers oldest newest

play: .venv/.base
	@$(BIN)/spades play $(ARGS)

web: .venv/.web
	@$(BIN)/spades web $(ARGS)

train: .venv/.train
	$(BIN)/spades train --minutes $(MINUTES) --out $(RUN)
	$(BIN)/spades eval $(RUN) easy --pairs 100
	$(BIN)/spades eval $(RUN) standard --pairs 200
	$(BIN)/spades eval $(RUN) expert --pairs 50

install-web: .venv/.web
install-train: .venv/.train

docs: .venv/.docs
	$(BIN)/mkdocs build
	@echo "To read and search it, run: $(BIN)/mkdocs serve"

# One target for each, so that `make -j2` can run two at once.
tutorials: tutorial-extend tutorial-train tutorial-play

tutorial-%: .venv/.web .venv/.train
	$(BIN)/python scripts/run_tutorials.py $*

test: .venv/.dev
	$(BIN)/python -m pytest -q -rfEs -n auto --dist worksteal $(ARGS)

quick-test: .venv/.dev
	$(BIN)/python -m pytest -q -rfEs -n auto --dist worksteal -m 'not slow' $(ARGS)

# Fills the kernel cache, so that the tests' workers do not each compile the same kernels.
kernels: table-kernels training-kernels

table-kernels: .venv/.dev
	$(BIN)/python -m spades_env.table.precompile network search

training-kernels: .venv/.dev
	$(BIN)/python -m spades_env.table.precompile bots
	run=$$(mktemp -d) && $(BIN)/spades train --hands 16 --set hands_per_iteration=16 --out $$run \
		&& rm -r $$run

lint: .venv/.dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	npm run --silent lint

examples: .venv/.examples
	.venv/examples/bin/python examples/run_all.py \
		determinised_search.py imitation_dataset.py openspiel_ismcts.py rllib_ppo.py \
		torchrl_four_seats.py

# Needs Debian's firefox-esr, webkit2gtk-driver, xvfb and xauth.
other-browsers: .venv/.dev
	$(BIN)/python -m pytest -q -rfEs tests/table/web/other_browsers.py

# The tests again, at each end of the ranges in pyproject.toml. Each downloads a torch of its own.
# The oldest releases have no wheels for Pythons after 3.12.
oldest newest:
	$(PYTHON) -m venv --clear .venv/$@
	grep -oE '[a-z0-9_-]+>=[0-9.]+,' pyproject.toml | sed 's/>=/==/; s/,//' > .venv/$@/floors.txt
	.venv/$@/bin/python -m pip install --quiet -e '.[train,plot,web,dev]' \
		$(if $(filter oldest,$@),-c .venv/$@/floors.txt)
	NUMBA_CACHE_DIR=$(CURDIR)/.venv/$@/cache .venv/$@/bin/python -m pytest -q -n auto --dist worksteal $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	@touch $@

.venv/.web: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[web]'
	@touch $@ .venv/.base

.venv/.train: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[train]'
	@touch $@ .venv/.base

# The API reference imports the training hooks, and so needs torch.
.venv/.docs: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[train,docs]'
	@touch $@ .venv/.base .venv/.train

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[train,plot,web,docs,dev]'
	@touch $@ .venv/.base .venv/.web .venv/.train .venv/.docs

# The two parts of NVIDIA's toolkit with which the tests compile the GPU's kernels, without a GPU.
.venv/.cuda-compiler: .venv/.dev
	$(INSTALL) -e '.[gpu]' 'cuda-toolkit[nvrtc,nvvm]'
	@touch $@

# RLlib pins a Gymnasium of its own, so it goes in a layer over the main environment.
SITE := import site; print(site.getsitepackages()[0])
.venv/.examples: .venv/.dev
	$(PYTHON) -m venv --clear .venv/examples
	echo "import site; site.addsitedir('$$($(BIN)/python -c '$(SITE)')')" \
		> "$$(.venv/examples/bin/python -c '$(SITE)')/main.pth"
	.venv/examples/bin/python -m pip install --quiet --disable-pip-version-check --no-compile \
		'ray[rllib]==2.61.0' open_spiel==2.0.2 torchrl==0.15.0 tensordict==0.15.7
	@touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
