# Seeds for the fuzzers of recordings.

SEEDS_traces = $(filter-out %.md,$(wildcard fixtures/traces/*))
SEEDS_pmclog = $(B)/fuzz/seed.pmclog

$(B)/fuzz/seed.pmclog: $(B)/pmcsim
	@mkdir -p $(@D)
	$(B)/pmcsim run --workload syscalls --duration 5ms -o $@ >/dev/null

fuzz-pmclog: $(B)/fuzz/seed.pmclog
