/* The text that other tools print. */
#include "tests/unit/trace/text.h"

#define SECOND .interval_ps = PS_PER_S
#define TABLE "CPU\tBusy%\tBzy_MHz\tTSC_MHz\n"
#define TIMED "Time_Of_Day_Seconds\t" TABLE
#define FREQUENCY(time, khz, cpu) \
	" a-1 [000] " time ": cpu_frequency: state=" khz " cpu_id=" cpu "\n"
#define IDLE(time, state, cpu) \
	" a-1 [000] " time ": cpu_idle: state=" state " cpu_id=" cpu "\n"
#define COUNT(second, count, event)                                            \
	"  " second ".000000000,CPU0," count ",," event ",1000000000,100.00,," \
	"\n"
#define PAIR(second)                          \
	COUNT(second, "1500000000", "cycles") \
	COUNT(second, "1000000000", "ref-cycles")
#define LOADREC "usr.app.powerdxx.loadrec.features=1\n"
#define POLL(load, mhz)                                                    \
	"load " load "%, current freq " mhz " MHz ( 0), wanted freq 9000 " \
	"MHz\n"

static const struct reading readings[] = {
	/* turbostat */
	{ "0.250000 sec\n" TABLE "-\t50\t900\t2100\n0\t50.00\t800\t2000\n",
	    "0,0,800,0.5 0.25,0,800,0.5" },
	{ "> CPU  %Busy Bzy_MHz\n>   0  12,50     800\n",
	    "0,0,800,0.125 1,0,800,0.125", { SECOND } },
	{ TABLE "0\t1\t800\t2000\nturbostat: re-initialized\n0\t2\t900\t2000\n",
	    "0,0,800,0.01 1,0,900,0.02 2,0,900,0.02", { SECOND } },
	{ "Core\tBusy%\tBzy_MHz\n-\t1\t1\n0\t10\t800\n0\t20\t900\n",
	    "0,0,800,0.1 0,1,900,0.2 1,1,900,0.2", { SECOND } },
	{ "Busy%\tBzy_MHz\n10\t800\n20\t900\n",
	    "0,*,800,0.1 1,*,900,0.2 2,*,900,0.2", { SECOND } },
	{ "CPU;Busy%;Bzy_MHz\n0;100,01;3.400\n", "0,0,3400,1 3,0,3400,1",
	    { .duration_ps = 3 * PS_PER_S } },
	{ TABLE "0\t1,50\t3.400\t2.000\n", "0,0,3400,0.015 1,0,3400,0.015",
	    { SECOND } },
	{ TIMED "50.0\t0\t1\t800\t2000\n52.0\t0\t1\t900\t2000\n55."
		"0\t0\t1\t700\t2000\n",
	    "0,0,800,0.01 2,0,900,0.01 4,0,700,0.01 7,0,700,0.01" },
	{ TIMED "50.0\t0\t1\t800\t2000\n52.0\t0\t1\t900\t2000\n",
	    "0,0,800,0.01 1,0,900,0.01 3,0,900,0.01", { SECOND } },

	{ "\tCPU\tBusy%\tBzy_MHz\n\t-\t1\t1\n\t0\t10\t800\n",
	    "0,0,800,0.1 1,0,800,0.1", { SECOND } },

	/* perf script, trace-cmd report and ftrace */
	{ "swapper 0 [000] 5.000000001: power:cpu_frequency: state=800000 "
	  "cpu_id=0\n"
	  "my task 12 [000] 6.000000001:   1 power:cpu_idle: state=0 "
	  "cpu_id=0\n",
	    "0,0,800,1 1,0,800,0" },
	{ "cpus=1\n <idle>-0 [000] 5.5: cpu_idle:      state=4294967295 "
	  "cpu_id=0\n" IDLE("6.0", "2", "0"),
	    "0,0,3000,1 0.5,0,3000,0", { .busy_khz = 3000000 } },
	{ FREQUENCY("5.0", "800000", "0") FREQUENCY("6.0", "900000", "0")
		IDLE("5.999", "1", "0"),
	    "0,0,800,1 1,0,900,0" },

	/* perf stat; with the decimals of 12,50 dropped, this was 2880 MHz */
	{ "1.000000000,CPU0,1500000000,,cycles,125000000,12,50,,\n"
	  "1.000000000,CPU0,1000000000,,ref-cycles,125000000,12,50,,\n"
	  "1.000000000,CPU0,2000000000,,msr/tsc/,125000000,12,50,,\n",
	    "0,0,3000,0.5 1,0,3000,0.5" },
	{ PAIR("1"), "0,0,3000,0.5 1,0,3000,0.5", { .tsc_khz = 2000000 } },
	{ PAIR("1") COUNT("1", "7", "cycles") COUNT("1", "4000000000",
	      "msr/tsc/") COUNT("1", "9", "uncore_imc/cycles/"),
	    "0,0,6000,0.25 1,0,6000,0.25", { .tsc_khz = 1000 } },
	{ "1.000000000;3000000000;;cpu_core/cycles/;500000000;50,00\n"
	  "1.000000000;1000000000;;cpu_atom/cycles/;1000000000;100,00\n",
	    "0,*,4000,0.5 1,*,4000,0.5", { .busy_ppm = PPM / 2 } },
	{ COUNT("1", "600000000", "cycles:D"), "0,0,2400,0.25 1,0,2400,0.25",
	    { .busy_khz = 2400000 } },
	{ PAIR("1") COUNT("2", "9", "cycles")
		COUNT("2", "<not counted>", "ref-cycles")
		    COUNT("3", "0", "cycles") COUNT("3", "0", "ref-cycles"),
	    "0,0,3000,0.5 2,0,3000,0 3,0,3000,0", { .tsc_khz = 2000000 } },

	/* loadrec and powerd */
	{ LOADREC "0 900 1 0 0 0 3\n25 800 0 0 0 0 0\n25 700 1 1 0 1 1\n",
	    "0,0,800,0.25 0.025,0,700,0.75 0.05,0,700,0.75" },
	{ "hw.ncpu=1\n0 1 0 0 0 3\n25 1 0 0 0 1\n",
	    "0,0,900,0.5 0.025,0,900,0.5", { .busy_khz = 900000 } },
	{ "\t" POLL("172", "1000") "12:00:01 " POLL(" 10", " 600"),
	    "0,*,1000,0.86 1,*,600,0.05 2,*,600,0.05", { SECOND, .cpus = 2 } },
};

TABLE_TEST(each_gives_its_rows, nitems(readings))
{
	expect_rows(&readings[_i]);
}
END_TEST

static const struct reading faults[] = {
	{ TABLE "0\t1\t800\t2000\n", "lacks: *--interval TIME" },
	{ TIMED "50.0\t0\t1\t800\t2000\n", "lacks: *--interval TIME" },
	{ TABLE "0\t1\t800\t2000\n0\t1\t800\t2000\n", "lacks: *--interval TIME",
	    { .duration_ps = PS_PER_S } },
	{ TABLE "-\t1\t800\t2000\n", "t: there are no rows*" },
	{ TABLE "0\t1\t800\t2000\n1\t0.00\t0.00\t47\n", "t:3: *wrapped?" },
	{ TABLE "0\t250\t800\t2000\n", "t:2: Busy%: '250' is past 100" },
	{ TABLE "1024\t1\t800\t2000\n", "t:2: CPU 1024 is past the limit*" },
	{ TABLE "x\t1\t800\t2000\n", "t:2: cpu: 'x'*" },
	{ TABLE "0\t1\t800\t2000\n1\t1", "note: line 3, the last, is cut*",
	    { SECOND } },
	{ TIMED "50.0\t0\t1\t800\t2000\n49.0\t0\t1\t800\t2000\n",
	    "t:3: *does not advance" },
	{ "Busy%\tBzy_MHz\n1\t800\n1\t800\nBusy%\tBzy_MHz\n",
	    "t:4: no column says which CPU*" },

	{ IDLE("5.0", "1", "0"), "lacks: *--busy-mhz N" },
	{ " a-1 [000] 5.0: sched_switch: x\n",
	    "t: the trace has no cpu_frequency*" },
	{ FREQUENCY("5.0", "0", "0"), "t:1: state=0 is not a frequency*" },
	{ FREQUENCY("5.0", "1", ""), "t:1: expected state=N cpu_id=N" },
	{ FREQUENCY("5.0", "1", "0") FREQUENCY("4.0", "1", "0"),
	    "t:2: *older than the first" },
	{ FREQUENCY("5.0", "1", "0") FREQUENCY("7.0", "1", "0")
		FREQUENCY("6.0", "1", "0"),
	    "t:3: time goes back by 1 s*" },
	{ FREQUENCY("5.0", "1", "0") FREQUENCY("9", "1", "0"),
	    "t:2: the event has no time*" },
	{ FREQUENCY("5.0", "1", "0"), "note: no cpu_idle event for 1*" },
	{ FREQUENCY("5.0", "800000", "0") IDLE("5.0", "1", "0")
		IDLE("5.0", "1", "1"),
	    "note: no cpu_frequency event for 1*800 MHz*" },
	{ FREQUENCY("5.0", "1", "0")
		IDLE("5.0", "1", "0") "CPU:0 [LOST 9 EVENTS]\n",
	    "note: the kernel lost events*" },

	{ PAIR("1"), "lacks: *--tsc-mhz N" },
	{ COUNT("1", "5", "cycles"),
	    "lacks: *no reference counter*--busy-mhz*" },
	{ COUNT("1", "5", "branches"), "t: no cycles were counted*" },
	{ PAIR("2") PAIR("1"), "t:3: time goes back*" },
	{ COUNT("1", "5", "cycles:u") COUNT("1", "5", "ref-cycles"),
	    "t: *differ in the modifiers*" },
	{ "1.000000000,S0-D0-C0,2,5,,cycles,1,100.00\n",
	    "t:1: *perf stat -a -A" },
	{ "  1.000000000 CPU0     1,500,000,000,000,000      cycles\n",
	    "t: its format is not known*" },

	{ "hw.ncpu=1\n0 1 0 0 0 3\n25 1 0 0 0 1\n", "lacks: *--busy-mhz N" },
	{ LOADREC "0 900 1 0 0 0 3\n25 800 1 0\n",
	    "t:3: the row has 4 fields*" },
	{ LOADREC "0 900 1 0 0 0 3\n", "t: there are no intervals*" },
	{ LOADREC "0 900 1 0 0 0 3\n" LOADREC,
	    "t:3: a second recording begins" },

	{ POLL("5", "800"), "lacks: *give --interval TIME --cpus N" },
	{ POLL("5", "800"), "lacks: *give --cpus N", { SECOND } },
	{ POLL("5", "800") POLL("x", "800"), "t:2: expected 'load N%*" },
	{ POLL("250", "800"), "note: the load reaches 250%*",
	    { SECOND, .cpus = 2 } },
};

TABLE_TEST(what_is_wrong_missing_or_assumed_is_told, nitems(faults))
{
	expect_message(&faults[_i]);
}
END_TEST
