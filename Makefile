LINT := target/lint/bin
PAGE := crates/report/page

.PHONY: bench build deb demo endurance test test-core test-report test-ros study lint bench-stop

# The ROS packages, on the sourced ROS 2 or else on a private copy.
build:
	@scripts/build

demo: build
	@scripts/ros swarm up circle --out target/demo

deb: build
	scripts/package

test: test-core test-report test-ros

# Needs no ROS.
test-core:
	cargo test --workspace

# The replay page in Chromium, and recordings and schemas in Python.
BROWSER := $(and $(shell command -v npm),$(shell command -v chromium))
test-report: $(if $(BROWSER),$(PAGE)/node_modules) target/readers/bin/pytest
	cargo build --package swarm-nav
	$(if $(BROWSER),npm --prefix $(PAGE) test,@echo "Skipped the replay page's tests, which need npm and chromium")
	target/readers/bin/pytest crates/report/tests crates/cli/tests

test-ros: build
	scripts/ros python -m pytest --numprocesses=2 $(PYTEST_FLAGS)

# A simulated day, and half an hour of nodes that are killed at random.
endurance: build
	SWARM_HOURS=24 cargo test --release --package swarm-sim --test endurance -- --nocapture
	SWARM_MINUTES=30 scripts/ros python -m pytest --capture=no tests/test_endurance.py

include bench/peers.mk

# For example: make bench BENCH_FLAGS="orca-crowd prm --repeats 5"
bench: $(PEERS)
	cargo build --release --package swarm-bench
	target/release/swarm-bench $(BENCH_FLAGS)

# How soon a fleet of ROS nodes stops.
bench-stop: build
	scripts/ros python bench/fleet_stop.py

# The findings and pictures of docs/studies.md.
study:
	cargo build --release --package swarm-nav
	scripts/study target/release/swarm target/study

lint: build $(LINT)/ruff $(PAGE)/node_modules
	cargo fmt --all --check
	scripts/build fmt --check
	cargo clippy --workspace --all-targets -- --deny warnings
	scripts/build clippy --all-targets -- --deny warnings
	$(LINT)/ruff format --check
	$(LINT)/ruff check
	$(LINT)/mypy
	npm --prefix $(PAGE) run lint

$(PAGE)/node_modules: $(PAGE)/package-lock.json
	npm --prefix $(PAGE) ci --ignore-scripts --no-audit --no-fund

target/readers/bin/pytest: scripts/requirements/readers.txt
	python3 -m venv --clear target/readers
	target/readers/bin/pip install --quiet --no-deps --require-hashes --requirement $<

$(LINT)/ruff: scripts/requirements/lint.txt
	python3 -m venv --clear target/lint
	$(LINT)/pip install --quiet --no-deps --require-hashes --requirement $<
