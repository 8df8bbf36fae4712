# Builds a simulator of each core, as build/CORE/bench. See docs/guides/own-rtl.md.
PYTHON ?= python3
VERILATOR ?= verilator
BUILD ?= build
CFU ?= cfu.v
OPTIMIZE ?= -O2
VERILOG ?= $(or $(shell $(PYTHON) -c 'import pythondata_cpu_vexriscv as p; print(p.data_location)' 2>/dev/null), \
  $(error VexRiscv's Verilog is missing; run `pip install pythondata-cpu-vexriscv`))

.PHONY: all
all: $(BUILD)/FullCfu/bench $(BUILD)/IMAC/bench

$(BUILD)/FullCfu/bench: $(CFU)
$(BUILD)/FullCfu/bench: EXTRA = -DHAS_CFU $(CFU)

# Signals that are marked public would slow the simulator down.
$(BUILD)/%/bench: core.vlt soc.v bench.cc
	mkdir -p $(@D)
	sed 's|/\* verilator public \*/||' "$(VERILOG)/VexRiscv_$*.v" > $(@D)/VexRiscv_$*.v
	$(VERILATOR) --cc --exe -O3 --x-assign fast --x-initial fast --top-module soc --Mdir $(@D) -o bench \
	  core.vlt soc.v $(EXTRA) $(@D)/VexRiscv_$*.v $(abspath bench.cc)
	$(MAKE) -C $(@D) -f Vsoc.mk CXX="$(CXX)" LINK="$(CXX)" AR="$(AR)" OPT_FAST="$(OPTIMIZE)" OPT_GLOBAL=-O0
