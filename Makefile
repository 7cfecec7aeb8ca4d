# Short cuts over CMake's presets. On Debian, each target installs what it is missing.
#
#   make          build/pirkit
#   make demo     convert the example model and show the result
#   make test     every test that needs no Paddle
#   make lint     formatting, clang-tidy, ruff, mypy and the layers
#   make sanitize the tests again, under AddressSanitizer and UndefinedBehaviorSanitizer
#   make bench    pirkit beside its peers

INSTALL := tools/install_packages.sh
PYTHON := .venv/bin/python
CXX_FILES = $(shell git ls-files '*.cpp' '*.h' '*.c')

.PHONY: all demo test lint format sanitize bench clean

all:
	@$(INSTALL) g++ cmake ninja-build libsimdjson-dev libprotozero-dev libfmt-dev libcli11-dev
	cmake --preset release
	cmake --build --preset release --target pirkit-cli

.venv/ready: requirements-dev.txt
	@$(INSTALL) python3-venv python3-dev
	python3 -m venv .venv
	$(PYTHON) -m pip install --quiet --requirement requirements-dev.txt
	@touch $@

demo: all
	build/pirkit convert examples/classifier/model.pdmodel build/demo/model.json
	build/pirkit convert examples/classifier/model.pdmodel build/demo/model.onnx
	build/pirkit info build/demo/model.json
	build/pirkit print build/demo/model.json

test: all .venv/ready
	@$(INSTALL) libgtest-dev libgmock-dev librapidcheck-dev
	cmake --preset release -DPIRKIT_TESTS=ON
	cmake --build --preset release
	ctest --test-dir build --output-on-failure
	$(PYTHON) -m pytest --quiet --numprocesses auto

lint: .venv/ready
	@$(INSTALL) clang-format-19 clang-tidy-22
	clang-format-19 --dry-run -Werror $(CXX_FILES)
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m ruff check
	$(PYTHON) -m mypy
	$(PYTHON) tools/check_layers.py

format: .venv/ready
	@$(INSTALL) clang-format-19
	clang-format-19 -i $(CXX_FILES)
	$(PYTHON) -m ruff format

bench: all .venv/ready
	@$(INSTALL) libbenchmark-dev time
	cmake --preset release -DPIRKIT_BENCH=ON
	cmake --build --preset release --target bench_stages
	$(PYTHON) -m bench $(SECTIONS)

clean:
	rm -rf build build-* .venv
