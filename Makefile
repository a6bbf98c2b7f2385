# `make demo` and `make test` set up everything they need in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DATA ?= ../shared/data/ted
IMAGE ?= moses-ext
CONFIG ?= config.yaml
TORCH ?= torch==2.13.0

PACKAGES := moses_base moses_ext phrase_tables tuning
NATIVE := pyproject.toml CMakeLists.txt cmake/kenlm.cmake \
	$(shell find $(PACKAGES) -name '*.cc' -o -name '*.hh' -o -name CMakeLists.txt)

.PHONY: demo demo-translate demo-drafts test install torch lint bench docs lock dist image image-run

demo: install  ## The whole chain on text from Debian's packages
	$(BIN)/python examples/demo/fetch_data.py examples/demo/data $(if $(DEBS),--debs "$(DEBS)")
	$(BIN)/moses-ext run examples/demo/demo.yaml $(ARGS)
	@echo "Now translate a text and a PO file with the adapted system: make demo-translate"

demo-translate: install  ## After `make demo`
	$(BIN)/moses-ext translate --system work/demo/systems/adapt examples/documents/readme.md
	$(BIN)/moses-ext translate --system work/demo/systems/adapt examples/documents/messages.po

demo-drafts: torch  ## The demo's task, by editing a neural model's drafts. It downloads the model
	$(BIN)/python examples/demo/fetch_data.py examples/demo/data $(if $(DEBS),--debs "$(DEBS)")
	$(BIN)/moses-ext run examples/demo/drafts.yaml $(ARGS)
	$(BIN)/moses-ext translate --system work/demo-drafts/systems/edited examples/documents/readme.md
	$(BIN)/moses-ext translate --system work/demo-drafts/systems/edited examples/documents/messages.po

test: install
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

install: $(VENV)/installed

torch: install  ## PyTorch. Add `--index-url` with PyTorch's own index to TORCH for its CPU build
	$(BIN)/python -m pip install --quiet $(TORCH)

$(VENV)/locked: requirements.lock requirements-dev.lock
	@sh tools/check-build-tools.sh "$(PYTHON)"
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --no-deps -r requirements.lock -r requirements-dev.lock
	@touch $@

$(VENV)/installed: $(VENV)/locked $(NATIVE)
	@echo "Compiling the C++ core, which takes a few minutes the first time"
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/python -m pip install --quiet --no-deps \
		--no-build-isolation --editable .
	@touch $@

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/clang-format --dry-run --Werror $(filter %.cc %.hh,$(NATIVE)) examples/plugin/native/*.cc

bench: install  ## Speed and memory, beside the peers if MOSES_ROOT is set
	$(BIN)/python benchmarks/speed "$(DATA)" $(ARGS)

docs: install  ## The generated references: docs/commands.md and the keys in docs/config.md
	$(BIN)/python tools/write_references.py

lock:  ## Needs uv
	uv pip compile --quiet --no-header --no-annotate --universal --python-version 3.11 \
		pyproject.toml --extra serve --extra slurm -o requirements.lock
	uv pip compile --quiet --no-header --no-annotate --universal --python-version 3.11 \
		--group dev --constraint requirements.lock -o requirements-dev.lock

dist: install  ## A source archive, and a wheel built from it, in dist/
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/python -m build --no-isolation

# The first engine that works: Docker needs its daemon, and the other two need none.
ENGINE ?= $(shell for engine in docker podman buildah; do \
	$$engine $(ENGINE_FLAGS) info >/dev/null 2>&1 && echo $$engine && break; done)
NO_ENGINE = $(error needs docker, podman or buildah; install one, or start Docker)

image:  ## ENGINE_FLAGS go before the engine's command, and BUILD_FLAGS after it
	$(or $(ENGINE),$(NO_ENGINE)) $(ENGINE_FLAGS) build $(BUILD_FLAGS) --file docker/Dockerfile \
		--tag $(IMAGE) $(if $(BASE),--build-arg BASE=$(BASE)) .

image-run:  ## Run CONFIG from the current folder in the image; needs docker or podman
	$(or $(filter-out buildah,$(ENGINE)),$(error needs docker or podman)) $(ENGINE_FLAGS) run --rm \
		--volume "$$PWD:/data" $(IMAGE) run $(CONFIG)
