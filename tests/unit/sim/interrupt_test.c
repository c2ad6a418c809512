/* From overflow to NMI.  Skylake starts at 2500 MHz, Zen 4 at 3000. */
#include "tests/unit/sim/rig.h"

TEST(h39_lvtpc_is_masked_at_reset_and_while_disabled)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	ck_assert_uint_eq(cpu->lvtpc, LVT_MASK);
	sim_lvtpc_write(cpu, LVT_NMI);
	sim_apic_enable(cpu, false);
	ck_assert_uint_eq(cpu->lvtpc, LVT_MASK | LVT_NMI);
	sim_lvtpc_write(cpu, LVT_NMI);
	ck_assert_uint_eq(cpu->lvtpc, LVT_MASK | LVT_NMI);
	sim_apic_enable(cpu, true);
	sim_lvtpc_write(cpu, LVT_NMI);
	ck_assert_uint_eq(cpu->lvtpc, LVT_NMI);
}
END_TEST

TABLE_TEST(h39_delivery_mode_chooses_nmi_or_vector, 2)
{
	struct sim_cpu *cpu = rig_boot("skylake", nullptr);

	rig_sample(cpu, 1000);
	sim_lvtpc_write(cpu, _i ? LVT_NMI | 32 : 32);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_nmi(cpu), _i ? SIM_NMI_PMI : 0);
	ck_assert_uint_eq(cpu->vectored, _i ? 0 : 1);
}
END_TEST

/* The NMIs of five periods, with a handler that never unmasks. */
static unsigned
careless_samples(const char *profile, uint32_t counter)
{
	struct sim_cpu *cpu = rig_boot(profile, nullptr);
	unsigned samples = 0;

	rig_sample(cpu, 1000);
	for (int i = 0; i < 5; i++) {
		rig_run_ns(cpu, 1000);
		samples += rig_nmi(cpu) != 0;
		rig_write(cpu, counter, -UINT64_C(1000));
	}
	return (samples);
}

TEST(h40_intel_masks_lvtpc_on_delivery)
{
	ck_assert_uint_eq(careless_samples("skylake", PMC(0)), 1);
}
END_TEST

TABLE_TEST(h41_amd_and_hygon_leave_lvtpc_unmasked, 2)
{
	ck_assert_uint_eq(
	    careless_samples(_i ? "hygon" : "zen4", CORE_CTR(0)), 5);
}
END_TEST

TABLE_TEST(h42_masked_pmi_is_dropped_or_fires_on_unmasking, 2)
{
	struct sim_cpu *cpu = rig_boot(
	    "skylake", _i ? "pmi_on_unmask: yes" : "pmi_on_unmask: no");

	rig_sample(cpu, 1000);
	sim_lvtpc_write(cpu, LVT_NMI | LVT_MASK);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_nmi(cpu), 0);
	ck_assert_uint_eq(rig_read(cpu, STATUS), 1);
	rig_write(cpu, PMC(0), -UINT64_C(1000));
	sim_lvtpc_write(cpu, LVT_NMI);
	ck_assert_uint_eq(rig_nmi(cpu), _i ? SIM_NMI_PMI : 0);
}
END_TEST

TEST(h43_nmi_blocks_the_next_until_iret)
{
	struct sim_cpu *cpu = rig_boot("zen4", nullptr);

	sim_nmi_raise(cpu);
	ck_assert_uint_eq(sim_nmi_take(cpu), SIM_NMI_FOREIGN);
	rig_sample(cpu, 1000);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(sim_nmi_take(cpu), 0);
	sim_iret(cpu);
	ck_assert_uint_eq(sim_nmi_take(cpu), SIM_NMI_PMI);
}
END_TEST

TEST(h44_one_blocked_nmi_is_remembered)
{
	struct sim_cpu *cpu = rig_boot("zen4", nullptr);

	sim_nmi_raise(cpu);
	ck_assert_uint_eq(sim_nmi_take(cpu), SIM_NMI_FOREIGN);
	for (int i = 0; i < 3; i++) {
		rig_sample(cpu, 1000);
		rig_run_ns(cpu, 1000);
		sim_nmi_raise(cpu);
	}
	sim_iret(cpu);
	ck_assert_uint_eq(rig_nmi(cpu), SIM_NMI_PMI | SIM_NMI_FOREIGN);
	ck_assert_uint_eq(rig_nmi(cpu), 0);
}
END_TEST

TABLE_TEST(h45_counter_runs_on_during_the_skid, 2)
{
	struct sim_cpu *cpu = rig_boot(
	    "skylake", _i ? "skid: 40ns" : "skid: 0");

	rig_sample(cpu, 1000);
	rig_run_ps(cpu, _i ? 439999 : 399999);
	ck_assert_uint_eq(rig_nmi(cpu), 0);
	rig_run_ps(cpu, 1);
	ck_assert_uint_eq(rig_nmi(cpu), SIM_NMI_PMI);
	ck_assert_uint_eq(rig_read(cpu, PMC(0)), _i ? 100 : 0);
}
END_TEST

TABLE_TEST(h46_nmi_can_outlive_its_counter, 2)
{
	struct sim_cpu *cpu = rig_boot("zen4", _i ? "skid: 50us" : "skid: 0");

	rig_sample(cpu, 3000);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_nmi(cpu), _i ? 0 : SIM_NMI_PMI);
	rig_write(cpu, CORE_CTL(0), 0);
	rig_write(cpu, CORE_CTR(0), BIT(47));
	sim_set_activity(cpu, SIM_HALTED);
	rig_run_ns(cpu, 50000);
	ck_assert_uint_eq(rig_nmi(cpu), _i ? SIM_NMI_PMI : 0);
}
END_TEST

static unsigned overflows;

static void
note_overflow(const struct sim_cpu *cpu, int counter)
{
	overflows++;
}

/* The observer used to miss an overflow of this kind. */
TABLE_TEST(h47_disabling_write_can_overflow, 2)
{
	struct sim_cpu *cpu = rig_boot(
	    "zen4", _i ? "disable_events: 3" : "disable_events: 0");

	overflows = 0;
	cpu->machine->on_overflow = note_overflow;
	rig_sample(cpu, 3002);
	rig_run_ns(cpu, 1000);
	rig_write(cpu, CORE_CTL(0), AMD_CYCLES);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, CORE_CTR(0)), _i ? 1 : BIT(48) - 2);
	ck_assert_uint_eq(rig_nmi(cpu), _i ? SIM_NMI_PMI : 0);
	ck_assert_uint_eq(overflows, _i);
}
END_TEST

TABLE_TEST(h48_interrupt_comes_on_event_n_or_the_next, 2)
{
	struct sim_cpu *cpu = rig_boot("skylake",
	    _i ? "pmi_one_event_late: yes" : "pmi_one_event_late: no");

	rig_sample(cpu, 1000);
	rig_run_ps(cpu, _i ? 400399 : 399999);
	ck_assert_uint_eq(rig_nmi(cpu), 0);
	rig_run_ps(cpu, 1);
	ck_assert_uint_eq(rig_nmi(cpu), SIM_NMI_PMI);
	ck_assert_uint_eq(rig_read(cpu, PMC(0)), _i);
}
END_TEST

/* Cycle 4 retires instructions 4 and 5.  The PMI used to wait for the 6th. */
TEST(h48_next_event_can_share_the_cycle_of_the_wrap)
{
	struct sim_cpu *cpu = rig_boot("skylake", "pmi_one_event_late: yes");

	rig_sample(cpu, 4);
	rig_write(cpu, EVTSEL(0), COUNT | INT | INSTRUCTIONS);
	rig_run_ps(cpu, 1600);
	ck_assert_uint_eq(rig_nmi(cpu), SIM_NMI_PMI);
	ck_assert_uint_eq(rig_read(cpu, PMC(0)), 1);
}
END_TEST

/* This PMI used to wait for ever, and to swallow all the later ones. */
TEST(h48_stopped_counter_does_not_wait_for_another_event)
{
	struct sim_cpu *cpu = rig_boot(
	    "zen4", "pmi_one_event_late: yes, disable_events: 1");

	rig_set_clock(cpu, 3000, 0, 100);
	rig_sample(cpu, 1);
	rig_write(cpu, CORE_CTL(0), 0);
	rig_run_ps(cpu, 0);
	ck_assert_uint_eq(rig_nmi(cpu), SIM_NMI_PMI);
}
END_TEST
