# make          the program, build/pmcsim
# make test     unit, property and end-to-end tests
# make lint     formatting and static analysis
# make bench    the figures of docs/performance.md

B ?= build
PYTHON ?= /usr/bin/python3
LLVM ?= -19

# The code is C23, for GCC 16 or later.  Where the system's is older, as on a
# bare Debian 12, clang 19 builds a somewhat slower program.
ifeq ($(origin CC),default)
CC := $(shell ci/compiler)
endif

# Vector loads of fields that were just stored one by one stall the hot path.
ifeq ($(findstring clang,$(CC)),)
CFLAGS ?= -O3 -g -flto=auto -fno-tree-vectorize --param max-inline-insns-auto=80
else
CFLAGS ?= -O3 -g -fno-slp-vectorize
endif

PACKAGES = glib-2.0 libdw libelf yaml-0.1 jansson libseccomp
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wno-unused-parameter -Wno-missing-field-initializers $(WERROR)
# A module reaches our functions and variables with 32-bit relocations, so we
# link at a low, fixed address.  Frame pointers lead from us back to its code.
BASE_CFLAGS = -std=gnu23 -I. -fno-pie -fno-omit-frame-pointer $(WARNINGS)
HOST_CFLAGS := -D_GNU_SOURCE \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
LDLIBS := $(shell pkg-config --libs $(PACKAGES)) -lZydis -lcsv \
	-l:libboost_context.a -lm
LINK = $(CC) $(BASE_CFLAGS) $(CFLAGS) $(LDFLAGS) -no-pie

files = $(sort $(shell find $(1) -type f $(2)))

SIM_SRCS := $(wildcard sim/*.c)
HOST_SRCS := $(call files,harness,-name '*.c' ! -path '*/standin/*' \
	! -path '*/guest/*')
UNIT_SRCS := $(call files,tests/unit,-name '*.c')
BUILTIN := $(call files,fixtures/profiles fixtures/scenarios harness/standin \
	kernel-patches,! -name '*.md' ! -name '.*')

objects = $(patsubst %,$(B)/%.o,$(basename $(1)))
LIB_OBJS = $(call objects,$(SIM_SRCS) $(wildcard harness/*/*.S) \
	$(filter-out harness/cli/%,$(HOST_SRCS))) $(B)/builtin.o
CLI_OBJS = $(call objects,$(filter harness/cli/%,$(HOST_SRCS)))
UNIT_OBJS = $(call objects,$(UNIT_SRCS))

all: $(B)/pmcsim

include $(wildcard mk/*.mk)

$(B)/pmcsim: $(CLI_OBJS) $(LIB_OBJS)
	$(LINK) -o $@ $^ $(LDLIBS)

$(B)/unit: $(UNIT_OBJS) $(LIB_OBJS)
	$(LINK) -o $@ $^ $(LDLIBS) $(shell pkg-config --libs check)

$(B)/sim/%.o: sim/%.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) -ffreestanding $(CFLAGS) -MMD -c -o $@ $<

$(B)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(HOST_CFLAGS) $(CFLAGS) -MMD -c -o $@ $<

$(B)/%.o: %.S
	@mkdir -p $(@D)
	$(CC) -I. -MMD -c -o $@ $<

# The folders are prerequisites so that removing a file counts as a change.
$(B)/builtin.o: harness/util/embed.sh $(BUILTIN) $(sort $(dir $(BUILTIN)))
	@mkdir -p $(@D)
	@harness/util/embed.sh $(BUILTIN) > $(B)/builtin.s
	$(CC) -c -o $@ $(B)/builtin.s

unit: $(B)/unit
	$(B)/unit

e2e: $(B)/pmcsim
	PMCSIM=$(abspath $(B)/pmcsim) $(PYTHON) -m pytest -q -rs -n auto tests/e2e

test: unit e2e

BENCH ?= $(wildcard tests/bench/bench*.py)

bench: $(B)/pmcsim
	$(foreach script,$(BENCH), \
	    $(PYTHON) $(script) $(B)/pmcsim $(SUBJECT) && echo &&) true

SCRIPTS += .ci/run ci/compiler ci/gate ci/setup ci/test harness/util/embed.sh \
	tests/lint-kernel-code
TIDY = $(patsubst %,$(B)/tidy/%.ok,$(SIM_SRCS) $(HOST_SRCS) $(UNIT_SRCS))

$(B)/tidy/%.ok: % .clang-tidy $(call files,sim harness tests,-name '*.h')
	@mkdir -p $(@D)
	clang-tidy$(LLVM) --quiet $< -- $(BASE_CFLAGS) $(HOST_CFLAGS) 2>$@.log || \
	    { cat $@.log; false; }
	@touch $@

lint-kernel-code: $(B)/pmcsim
	rm -rf $(B)/tidy/cache
	TIDY=clang-tidy$(LLVM) TIDY_CONFIG=$(abspath harness/standin/.clang-tidy) \
	    PMCSIM_CLANG=$(abspath tests/lint-kernel-code) \
	    PMCSIM_CACHE=$(B)/tidy/cache $(B)/pmcsim run --duration 1ms >/dev/null

lint: $(TIDY) lint-kernel-code
	clang-format$(LLVM) --dry-run -Werror \
	    $(call files,sim harness kernel-patches tests,-name '*.[ch]')
	shellcheck $(SCRIPTS)
	$(PYTHON) -m flake8 tests

clean:
	rm -rf $(B)

.PHONY: all bench clean e2e lint lint-kernel-code test unit

# A header that has been removed only makes its old users out of date.
harness/%.h: ;

-include $(patsubst %.o,%.d,$(LIB_OBJS) $(CLI_OBJS) $(UNIT_OBJS))
