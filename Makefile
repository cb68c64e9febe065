# onnxruntime, which the encoders need, has no build for a later Python yet.
PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin
# The folder with lego/, movies/ and more/, for `make bench`.
DATA ?= ../shared/data
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint requirements.lock

# The tests start hundreds of processes, and each would compile the sources again.
unexport PYTHONDONTWRITEBYTECODE

ifeq ($(origin PYTHON) $(wildcard $(BIN)/python),command line $(BIN)/python)
ifneq ($(shell $(PYTHON) --version),$(shell $(BIN)/python --version))
$(error .venv was made with $(shell $(BIN)/python --version). Delete it to use $(PYTHON))
endif
endif

.PHONY: gensim demo test test-all lint bench lock

demo: .venv/base
	$(BIN)/sortyard demo

gensim: .venv/base .venv/gensim

test: .venv/dev
	$(BIN)/pytest -n 2 -m "not slow"

test-all: .venv/all
	$(BIN)/pytest -n 2 $(TESTS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	cd dbt_project && SORTYARD_DB=:memory: ../$(BIN)/dbt parse --quiet
	SORTYARD_DB=:memory: $(BIN)/sqlfluff lint dbt_project/models/[a-z]*

bench: .venv/all .venv/bench
	for seed in 0 1 2; do $(BIN)/python benchmarks/lda.py $(DATA) --seed $$seed || exit; done
	$(BIN)/python benchmarks/short_text.py $(DATA)
	$(BIN)/python benchmarks/routing.py $(DATA)
	$(BIN)/python benchmarks/labels.py $(DATA)
	$(BIN)/python benchmarks/through_dbt.py $(DATA)
	$(BIN)/python benchmarks/many_files.py
	$(BIN)/python benchmarks/changes.py $(DATA)
	$(BIN)/python benchmarks/end_to_end.py $(DATA)

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.14 --all-extras --upgrade --no-header \
		--no-annotate pyproject.toml --output-file requirements.lock

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' || \
		{ echo "Sortyard needs Python 3.14 or later. Name yours, as in: make PYTHON=python3.15"; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/base: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --editable .
	@touch $@

.venv/dev .venv/bench: .venv/%: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --editable '.[$*]'
	@touch $@

# gensim has no wheel for Python 3.14, and the C files in its source are too old to compile, so its
# build is left to make them again. It omits the Cython source of one, a spelling search that
# Sortyard never calls.
.venv/gensim: | $(BIN)/uv
	rm -rf .venv/gensim-*
	$(BIN)/python -m pip download --quiet --no-deps --no-binary gensim --dest .venv gensim==4.4.0
	tar -xf .venv/gensim-4.4.0.tar.gz -C .venv --exclude '*.c' --exclude '*.cpp'
	echo 'FastSS = editdist = None' > .venv/gensim-4.4.0/gensim/similarities/fastss.pyx
	CFLAGS='-O2 -g0' $(INSTALL) .venv/gensim-4.4.0
	rm -rf .venv/gensim-*
	@touch $@

# PyTorch comes through pip, which honours a local or CPU-only source where one is configured.
.venv/all: .venv/dev .venv/gensim
	$(BIN)/python -m pip install --quiet --constraint requirements.lock torch
	$(INSTALL) --editable '.[dev,encoder,networks,bert,spark]'
	@touch $@
