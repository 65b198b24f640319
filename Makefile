# GPU=cpu, cuda, metal or vulkan chooses how llama.cpp is built. Default: the last choice, else detected.
BIN := .venv/bin

.PHONY: demo test lint setup parts docs chromium

demo: setup
	$(BIN)/kotonia demo

test: parts
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup:
	@GPU="$(GPU)" sh scripts/setup.sh

parts: setup
	@sh scripts/test-parts.sh

docs: setup
	$(BIN)/python -m scripts.reference > docs/reference.md

chromium: setup
	$(BIN)/python -m bench.chromium
