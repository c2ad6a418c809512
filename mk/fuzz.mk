# make fuzz-readers    run each libFuzzer target of tests/fuzz in turn
# make fuzz-NAME       or only tests/fuzz/NAME.c, from the files in SEEDS_NAME

FUZZ_SECONDS ?= 600
FUZZ_NAMES := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_CFLAGS = -O1 -g -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize-recover=all -w

SEEDS_diff = $(wildcard fixtures/faults/*.diff tests/fuzz/seeds/*.diff) \
	kernel-patches/hooks.diff
SEEDS_case = $(wildcard fixtures/scenarios/*.yaml tests/fuzz/seeds/*.case)
SEEDS_module = $(B)/fuzz/seed-module/*.ko

SCRIPTS += tests/fuzz/run

# An archive, so that a target links only the reader that it calls.
$(B)/pmcsim.a: $(LIB_OBJS)
	rm -f $@
	$(AR) rcs $@ $^

$(B)/tests/fuzz/%.fuzzer: $(B)/tests/fuzz/%.o $(B)/pmcsim.a
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

$(B)/fuzz/seed-module: $(B)/pmcsim
	rm -rf $@
	PMCSIM_CACHE=$@ $(B)/pmcsim run --duration 1ms >/dev/null

fuzz-module: $(B)/fuzz/seed-module

$(FUZZ_NAMES:%=fuzz-%): fuzz-%:
	$(MAKE) B=$(B)/fuzz CC=clang$(LLVM) CFLAGS='$(FUZZ_CFLAGS)' \
	    $(B)/fuzz/tests/fuzz/$*.fuzzer
	tests/fuzz/run $(B)/fuzz/tests/fuzz/$*.fuzzer $(FUZZ_SECONDS) $(SEEDS_$*)

fuzz-readers:
	$(foreach name,$(FUZZ_NAMES),$(MAKE) fuzz-$(name) &&) true

.PHONY: fuzz-readers $(FUZZ_NAMES:%=fuzz-%)
.PRECIOUS: $(B)/tests/fuzz/%.o

-include $(FUZZ_NAMES:%=$(B)/tests/fuzz/%.d)
