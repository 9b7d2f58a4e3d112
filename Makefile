# A few lines over CMake, which works without them. See the README.
BUILD ?= build
JOBS ?= $(shell nproc)
PYTHON ?= python3
MAKEFLAGS += --no-print-directory
RUN_HERE = $(if $(filter-out run clean,$(MAKECMDGOALS)),,BREAKEVEN_RUN_HERE=1)

.PHONY: run test peers docs install package build setup llvm clean

run: build
	$(BUILD)/breakeven run $(ARGS)

test: TARGET = all
test: SETUP = python3
test: build
	@sh cmake/llvm.sh || echo "The tests of try are skipped unless they find another LLVM."
	sh tests/run.sh $(BUILD) $(JOBS) $(ARGS)

peers: TARGET = peer_bridge
peers: build
	$(PYTHON) bench/peers/peers.py --bridge $(BUILD)/libpeer_bridge.so $(ARGS)

docs: build
	$(PYTHON) docs/figures.py $(BUILD)/breakeven

install package: ALL_GPUS = -DBREAKEVEN_ALL_GPUS=ON
install: build
	cmake --install $(BUILD) $(if $(PREFIX),--prefix "$(PREFIX:~/%=$(HOME)/%)")

package: build
	cd $(BUILD) && cpack

build: setup
	$(RUN_HERE) cmake -S . -B $(BUILD) $(ALL_GPUS) $(CMAKE_ARGS)
	cmake --build $(BUILD) --parallel $(JOBS) --target $(or $(TARGET),breakeven)

setup:
	@BUILD="$(BUILD)" sh cmake/setup.sh $(SETUP)

llvm:
	@sh cmake/llvm.sh

clean:
	rm -rf $(BUILD)
