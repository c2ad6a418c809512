# make sanitize   our own tests, under AddressSanitizer and UBSan
# make coverage   which of our own lines they run, with pages in build/coverage
#
# Each builds the program again in a folder of its own.

SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZER_LINK = -static-libasan -static-libubsan -static-libgcc \
	-Wl,--wrap=__asan_handle_no_return

# Fibers' stacks are abandoned, copied and reused with no word to the sanitizer,
# so the code that runs on them gets no red zones on the stack.
ifdef SANITIZING
$(foreach folder,sim harness/engine harness/kernel harness/rules \
	harness/scenario harness/search,$(B)/$(folder)/%.o): \
	BASE_CFLAGS += --param asan-stack=0
endif

sanitize:
	$(MAKE) B=$(B)/sanitize SANITIZING=1 CFLAGS='-O1 -g $(SANITIZERS)' \
	    LDFLAGS='tests/evidence/sanitizers.c $(SANITIZER_LINK)' \
	    test

# gcc's own fork() would clear the counters that share.c has shared.
COUNTING = -O0 -g --coverage -fprofile-update=atomic -fdata-sections \
	-fno-builtin-fork
COVERAGE = $(B)/coverage

coverage:
	[ ! -d $(COVERAGE) ] || find $(COVERAGE) -name '*.gcda' -delete
	$(MAKE) B=$(COVERAGE) CFLAGS='$(COUNTING)' \
	    LDFLAGS='tests/evidence/share.c -T tests/evidence/counters.ld' test
	$(MAKE) coverage-report

# Files that never ran have no counts, and would be left out but for --initial.
coverage-report:
	lcov -q -c -d $(COVERAGE) -b . --initial -o $(COVERAGE)/none.info
	lcov -q -c -d $(COVERAGE) -b . -o $(COVERAGE)/ran.info
	lcov -q -a $(COVERAGE)/none.info -a $(COVERAGE)/ran.info \
	    -o $(COVERAGE)/all.info
	lcov -q -e $(COVERAGE)/all.info '$(CURDIR)/sim/*' '$(CURDIR)/harness/*' \
	    -o $(COVERAGE)/pmcsim.info
	genhtml -q -o $(COVERAGE)/html $(COVERAGE)/pmcsim.info
	awk -v top='$(CURDIR)' -v core=95 -v all=90 \
	    -f tests/evidence/summary.awk $(COVERAGE)/pmcsim.info

.PHONY: coverage coverage-report sanitize
