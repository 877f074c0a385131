# On Windows, use the plain commands in the README.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: install install-dev play demo test lint bench docs fit fit-seven-kingdoms check

demo: install
	$(BIN)/lastro demo

play:
	$(PYTHON) play.py

# Tests start thousands of Pythons, which must find bytecode even where they may not write it.
test: install-dev
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest --numprocesses auto --dist loadfile --no-loadscope-reorder

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: install-dev
	$(BIN)/lastro check

bench: install-dev
	$(BIN)/epochal bench

docs: install-dev
	$(BIN)/python docs/write_rules_reference.py
	$(BIN)/python docs/write_commands.py

# The values that tunings/zero-ad.toml may move. Only the recordings say where to.
WALKERS := Spearman Citizen Horseman 'Short Sword' 'Simple Bowman'
FIGHTERS := Spearman Slinger 'Short Sword' 'Simple Bowman'
fit: install-dev
	for type in $(WALKERS); do set -- "$$@" --vary "units.$$type.speed_tiles_per_s"; done; \
	for type in $(FIGHTERS); do for value in hp attack_hp reload_s; do set -- "$$@" --vary "units.$$type.$$value"; done; done; \
	for job in wood stone forage; do set -- "$$@" --vary jobs.$$job.rate_per_s --vary jobs.$$job.load; done; \
	$(BIN)/lastro fit scenarios/zero-ad/fitted --original recordings/zero-ad --tuning scenario \
		--vary 'units.Simple Bowman.range_tiles' "$$@" --out tunings/zero-ad.toml

# The same for tunings/seven-kingdoms.toml, from live runs. The game must be installed.
SOLDIERS := Clubman Spearman Viking Barbarian 'Short Sword' 'Simple Bowman' 'Composite Bow'
fit-seven-kingdoms: install-dev
	for type in $(SOLDIERS) Catapult; do set -- "$$@" --vary "units.$$type.speed_tiles_per_s"; done; \
	for type in $(SOLDIERS); do set -- "$$@" --vary "units.$$type.hp" --vary "units.$$type.reload_s" \
		--vary "units.$$type.attack_hp=0.3:8"; done; \
	$(BIN)/lastro fit scenarios/seven-kingdoms/fitted --original seven-kingdoms --tuning scenario \
		--set combat.least_damage_hp=0.25 "$$@" --out tunings/seven-kingdoms.toml

install:
	@$(PYTHON) bootstrap.py

install-dev:
	@$(PYTHON) bootstrap.py --dev
