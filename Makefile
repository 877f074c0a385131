# On Windows, use the plain commands in the README.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: play demo test lint bench docs fit knowledge

demo: $(READY)
	$(BIN)/lastro demo

play:
	$(PYTHON) play.py

test: $(READY)
	$(BIN)/pytest

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

knowledge: $(READY)
	$(BIN)/lastro findings check
	$(BIN)/lastro canon check
	$(BIN)/lastro findings verify
	$(BIN)/lastro rules check

bench: $(READY)
	$(BIN)/epochal bench

docs: $(READY)
	$(BIN)/python docs/write_rules_reference.py

# The values that tunings/zero-ad.toml may move. Only the recordings say where to.
WALKERS := Spearman Citizen Horseman 'Short Sword' 'Simple Bowman'
FIGHTERS := Spearman Slinger 'Short Sword' 'Simple Bowman'
fit: $(READY)
	for type in $(WALKERS); do set -- "$$@" --vary "units.$$type.speed_tiles_per_s"; done; \
	for type in $(FIGHTERS); do for value in hp attack_hp reload_s; do set -- "$$@" --vary "units.$$type.$$value"; done; done; \
	for job in wood stone forage; do set -- "$$@" --vary jobs.$$job.rate_per_s --vary jobs.$$job.load; done; \
	$(BIN)/lastro fit scenarios/zero-ad/fitted --original recordings/zero-ad --tuning scenario \
		--vary 'units.Simple Bowman.range_tiles' "$$@" --out tunings/zero-ad.toml

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable ".[dev]"
	touch $@
