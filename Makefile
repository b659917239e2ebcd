LINT := target/lint/bin

.PHONY: build demo test test-core test-ros lint

# The ROS packages, on the sourced ROS 2 or else on a private copy.
build:
	@scripts/build

demo: build
	@scripts/ros swarm up circle

test: test-core test-ros

# Needs no ROS.
test-core:
	cargo test --workspace

test-ros: build
	scripts/ros python -m pytest $(PYTEST_FLAGS)

lint: build $(LINT)/ruff
	cargo fmt --all --check
	scripts/build fmt --check
	cargo clippy --workspace --all-targets -- --deny warnings
	scripts/build clippy --all-targets -- --deny warnings
	$(LINT)/ruff format --check
	$(LINT)/ruff check
	$(LINT)/mypy

$(LINT)/ruff: scripts/requirements/lint.txt
	python3 -m venv --clear target/lint
	$(LINT)/pip install --quiet --no-deps --require-hashes --requirement $<
