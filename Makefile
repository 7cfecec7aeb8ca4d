# Short cuts over CMake's presets. On Debian, each target installs what it is missing.
#
#   make           build/pirkit
#   make demo      convert the example model, show the result, and run it from Python
#   make test      every test that needs no Paddle
#   make test-torch  the written PyTorch models, in PyTorch
#   make lint      formatting, clang-tidy, ruff, mypy and the layers; `make format` formats
#   make sanitize  the tests under AddressSanitizer and UndefinedBehaviorSanitizer
#   make race      two threads under ThreadSanitizer
#   make fuzz      each fuzzer for ten minutes
#   make bench     pirkit beside its peers; SECTIONS=... picks some
#
# For other platforms, each with a tool chain of its own. `make test-windows` and so on test them.
#
#   make static    build-static/pirkit, which runs on any x86-64 Linux
#   make windows   build-windows/pirkit.exe
#   make arm64     build-arm64/pirkit
#   make web       build-web/site/index.html
#   make wheels    dist/*.whl, for Linux and Windows

INSTALL := tools/install_packages.sh
PYTHON := .venv/bin/python
PYTEST := $(PYTHON) -m pytest --quiet --numprocesses auto
WITH_PYTHON := -DPIRKIT_PYTHON=ON "-DPython_EXECUTABLE=$(CURDIR)/$(PYTHON)"
CXX_FILES = $(shell git ls-files '*.cpp' '*.h' '*.c')

BUILD_PACKAGES := g++ cmake ninja-build pkgconf libsimdjson-dev libprotozero-dev libfmt-dev \
  libcli11-dev libfast-float-dev libarchive-dev libacl1-dev liblz4-dev libzstd-dev libyaml-dev zlib1g-dev
TEST_PACKAGES := $(BUILD_PACKAGES) libgtest-dev libgmock-dev librapidcheck-dev
CLANG_PACKAGES := $(TEST_PACKAGES) clang-19 libclang-rt-19-dev

.PHONY: all package demo test test-torch lint format sanitize race fuzz bench clean
.PHONY: static windows arm64 web wheels test-windows test-arm64 test-web test-wheels check-release

all:
	@$(INSTALL) $(BUILD_PACKAGES)
	cmake --preset release
	cmake --build --preset release --target pirkit-cli

.venv/ready: requirements-dev.txt
	@$(INSTALL) python3-venv python3-dev
	python3 -m venv .venv
	$(PYTHON) -m pip install --quiet --requirement requirements-dev.txt
	@touch $@

# The Python package, importable from build/python.
package: all .venv/ready
	cmake --preset release $(WITH_PYTHON)
	cmake --build --preset release --target _core

demo: package
	build/pirkit convert examples/classifier/model.pdmodel build/demo/model.json
	build/pirkit convert examples/classifier/model.pdmodel build/demo/model.onnx
	build/pirkit info build/demo/model.json
	PYTHONPATH=build/python $(PYTHON) -m pirkit compare build/demo/model.json build/demo/model.onnx

test: package
	@$(INSTALL) $(TEST_PACKAGES) graphviz chromium fonts-liberation
	cmake --preset release -DPIRKIT_TESTS=ON
	cmake --build --preset release
	ctest --test-dir build --output-on-failure
	$(PYTEST)

test-torch: package
	$$($(PYTHON) -m tools.oracle.engines torch) -m pytest --quiet tests/pytorch
	$(PYTHON) -m tools.oracle.replay torch

lint: .venv/ready
	@$(INSTALL) $(CLANG_PACKAGES) libbenchmark-dev clang-format-19 clang-tidy-22
	clang-format-19 --dry-run -Werror $(CXX_FILES)
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m ruff check
	$(PYTHON) -m mypy
	$(PYTHON) tools/check_layers.py
	cmake --preset lint $(WITH_PYTHON)
	run-clang-tidy-22 -quiet -hide-progress -p build-lint '/Unity/|/format\.cpp|/cli/main\.cpp'
	clang-tidy-22 --quiet examples/*/*.cpp -- -std=c++20 -Iinclude
	clang-tidy-22 --quiet tests/*/*.c --

format: .venv/ready
	@$(INSTALL) clang-format-19
	clang-format-19 -i $(CXX_FILES)
	$(PYTHON) -m ruff format

# Two files are left out, which preload a library into the command and link against it.
sanitize: .venv/ready
	@$(INSTALL) $(CLANG_PACKAGES) graphviz chromium fonts-liberation
	cmake --preset sanitize
	cmake --build --preset sanitize
	ctest --test-dir build-sanitize --output-on-failure
	PIRKIT=build-sanitize/pirkit ASAN_OPTIONS=abort_on_error=1 UBSAN_OPTIONS=abort_on_error=1 \
	  $(PYTEST) tests/text tests/cli tests/oracle \
	  --ignore tests/cli/test_outputs.py --ignore tests/cli/test_install.py

race:
	@$(INSTALL) $(CLANG_PACKAGES)
	cmake --preset race
	cmake --build --preset race --target test_threads
	build-race/tests/test_threads

fuzz: all
	@$(INSTALL) $(CLANG_PACKAGES)
	cmake --preset fuzz
	cmake --build --preset fuzz
	python3 -m fuzz

bench: package static
	@$(INSTALL) libbenchmark-dev time
	cmake --preset static -DPIRKIT_BENCH=ON
	cmake --build build-static --target bench_stages bench_floor
	$(PYTHON) -m bench $(SECTIONS)

static:
	@$(INSTALL) cmake ninja-build g++
	cmake --preset static
	cmake --build build-static --target pirkit-cli

windows:
	@$(INSTALL) cmake ninja-build g++-mingw-w64-x86-64-posix
	cmake --preset windows
	cmake --build build-windows --target pirkit-cli

arm64:
	@$(INSTALL) cmake ninja-build g++-aarch64-linux-gnu
	cmake --preset arm64
	cmake --build build-arm64 --target pirkit-cli

EMSCRIPTEN = $(shell tools/conda_env.sh emscripten emscripten=4.0.9)

web:
	@$(INSTALL) cmake ninja-build
	micromamba run --prefix "$(EMSCRIPTEN)" emcmake cmake --preset web
	micromamba run --prefix "$(EMSCRIPTEN)" cmake --build build-web --target site

.venv/ready-platforms: .venv/ready requirements-platforms.txt
	$(PYTHON) -m pip install --quiet --requirement requirements-platforms.txt
	@touch $@

wheels: .venv/ready-platforms
	@$(INSTALL) ninja-build g++-mingw-w64-x86-64-posix
	PATH="$(CURDIR)/.venv/bin:$$PATH" $(PYTHON) -m tools.make_wheels $(WHEELS)

# The command's own suite, less the tests that link against it or measure it.
EMULATED_SUITE := tests/cli --ignore tests/cli/test_install.py --ignore tests/cli/test_growth.py
WITH_WINE := tests/platforms/wine --during

test-windows: package windows
	@$(INSTALL) wine wine64
	PIRKIT=tests/platforms/windows $(WITH_WINE) $(PYTEST) $(EMULATED_SUITE)
	$(WITH_WINE) $(PYTEST) tests/platforms/test_windows.py tests/platforms/test_same_bytes.py -k windows

test-arm64: package arm64
	@$(INSTALL) qemu-user graphviz chromium fonts-liberation
	PIRKIT=tests/platforms/arm64 $(PYTEST) $(EMULATED_SUITE)
	$(PYTEST) tests/platforms/test_same_bytes.py -k arm64

test-web: package web .venv/ready-platforms
	@$(INSTALL) chromium fonts-liberation
	PATH="$$PATH:$(EMSCRIPTEN)/bin" $(PYTEST) tests/platforms/test_web.py tests/platforms/test_same_bytes.py -k web

test-wheels: wheels
	@$(INSTALL) wine wine64
	$(WITH_WINE) $(PYTEST) tests/platforms/test_wheels.py

# What can be checked of the release workflow without running it.
check-release: .venv/ready-platforms
	"$$(tools/conda_env.sh actionlint actionlint)/bin/actionlint"
	tools/check_macos.sh

clean:
	rm -rf build build-* dist .venv
