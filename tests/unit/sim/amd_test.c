/* AMD's and Hygon's registers.  Zen 2 starts at 2250 MHz, Zen 4 at 3000. */
#include "tests/unit/sim/rig.h"

TABLE_TEST(h27_legacy_and_core_registers_are_the_same, 4)
{
	struct sim_cpu *cpu = rig_boot("zen2", nullptr);

	rig_write(cpu, LEGACY_CTR(_i), 1234);
	rig_write(cpu, CORE_CTL(_i), OS | AMD_CYCLES);
	ck_assert_uint_eq(rig_read(cpu, CORE_CTR(_i)), 1234);
	ck_assert_uint_eq(rig_read(cpu, LEGACY_CTL(_i)), OS | AMD_CYCLES);
	ck_assert_uint_eq(rig_read(cpu, CORE_CTR(4 + _i % 2)), 0);
	ck_assert_uint_eq(
	    rig_try_read(rig_boot("k8", nullptr), CORE_CTR(_i)), SIM_GP);
}
END_TEST

TEST(h28_counter_takes_48_bits_and_drops_the_rest)
{
	struct sim_cpu *cpu = rig_boot("k8", nullptr);

	rig_write(cpu, LEGACY_CTR(0), 0x80000000);
	ck_assert_uint_eq(rig_read(cpu, LEGACY_CTR(0)), 0x80000000);
	rig_write(cpu, LEGACY_CTR(0), -UINT64_C(3000000000));
	ck_assert_uint_eq(rig_read(cpu, LEGACY_CTR(0)), 0xFFFF4D2FA200);
}
END_TEST

static const struct {
	uint64_t select, in_3000_cycles;
} events[] = {
	{ 0x76, 3000 },
	{ 0xC0, 3750 },
	{ 0xC2, 600 },
	{ 0xC3, 12 },
	{ BIT(32) | 0x76, 30 }, /* event 0x176 is another event */
	{ BIT(41) | 0x76, 3000 },
	{ BIT(41) | BIT(40) | 0x76, 3000 },
	{ BIT(40) | 0x76, 0 }, /* guest-only used to count the host */
	{ CMASK(2) | 0xC0, 750 },
};

TABLE_TEST(h29_select_chooses_the_event, nitems(events))
{
	struct sim_cpu *cpu = rig_boot("zen4", nullptr);

	rig_write(cpu, CORE_CTL(5), COUNT | events[_i].select);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(
	    rig_read(cpu, CORE_CTR(5)), events[_i].in_3000_cycles);
	ck_assert_uint_eq(
	    rig_read(cpu, CORE_CTL(5)), COUNT | events[_i].select);
}
END_TEST

static const struct {
	const char *profile, *settings;
	uint64_t kept;
} selects[] = {
	{ "k8", nullptr, 0x30FFFDFFFFF },
	{ "zen2", nullptr, 0x30FFFD7FFFF },
	{ "hygon", nullptr, 0x30FFFD7FFFF },
	/* Hiding the L3 counters used to bring pin control back. */
	{ "zen2", "leaf_80000001_ecx: 2^23", 0x30FFFD7FFFF },
};

TABLE_TEST(h29_zen_has_no_pin_control, nitems(selects))
{
	struct sim_cpu *cpu = rig_boot(
	    selects[_i].profile, selects[_i].settings);

	rig_write(cpu, LEGACY_CTL(0), UINT64_MAX);
	ck_assert_uint_eq(rig_read(cpu, LEGACY_CTL(0)), selects[_i].kept);
}
END_TEST

TABLE_TEST(h30_reserved_select_bits_fault_or_vanish, 2)
{
	struct sim_cpu *cpu = rig_boot("zen2",
	    _i ? "select_reserved_fault: yes" : "select_reserved_fault: no");

	rig_write(cpu, CORE_CTL(0), INSTRUCTIONS);
	ck_assert_uint_eq(sim_wrmsr(cpu, CORE_CTL(0), BIT(63) | AMD_CYCLES),
	    _i ? SIM_GP : SIM_OK);
	ck_assert_uint_eq(
	    rig_read(cpu, CORE_CTL(0)), _i ? INSTRUCTIONS : AMD_CYCLES);
}
END_TEST

TEST(h31_bit_47_is_the_only_sign_of_overflow)
{
	struct sim_cpu *cpu = rig_boot("zen2", nullptr);

	rig_sample(cpu, 3000);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, CORE_CTR(0)), BIT(48) - 750);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, CORE_CTR(0)), 1500);
	ck_assert_uint_eq(rig_try_read(cpu, V2_STATUS), SIM_GP);
}
END_TEST

/* One overflow used to make every later unmasking fire, for good. */
TEST(h31_reload_destroys_the_evidence)
{
	struct sim_cpu *cpu = rig_boot("zen2", "pmi_on_unmask: yes");

	rig_sample(cpu, 1000);
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_nmi(cpu), SIM_NMI_PMI);
	rig_write(cpu, CORE_CTR(0), -UINT64_C(1000));
	sim_lvtpc_write(cpu, LVT_NMI | LVT_MASK);
	sim_lvtpc_write(cpu, LVT_NMI);
	ck_assert_uint_eq(rig_nmi(cpu), 0);
}
END_TEST

TEST(h32_perfmon_v2_needs_both_enables)
{
	struct sim_cpu *cpu = rig_boot("zen4", nullptr);

	ck_assert_uint_eq(rig_read(cpu, V2_CTRL), 0x3F);
	rig_write(cpu, CORE_CTL(0), COUNT | AMD_CYCLES);
	rig_run_ns(cpu, 1000);
	rig_write(cpu, V2_CTRL, ~BIT(0));
	rig_run_ns(cpu, 1000);
	ck_assert_uint_eq(rig_read(cpu, CORE_CTR(0)), 3000);
	ck_assert_uint_eq(rig_read(cpu, V2_CTRL), 0x3E);
}
END_TEST

TEST(h32_perfmon_v2_keeps_a_status)
{
	struct sim_cpu *cpu = rig_boot("zen4", nullptr);

	rig_sample(cpu, 3000);
	rig_run_ns(cpu, 1000);
	rig_write(cpu, V2_STATUS, 0x2);
	ck_assert_uint_eq(rig_read(cpu, V2_STATUS), 0x1);
	rig_write(cpu, V2_SET, 0x20);
	rig_write(cpu, V2_CLEAR, 0x1);
	ck_assert_uint_eq(rig_read(cpu, V2_STATUS), 0x20);
}
END_TEST

TEST(h33_fabric_registers_are_shared)
{
	struct sim_cpu *cpu = rig_boot("zen2", nullptr);

	rig_write(cpu, FABRIC_CTL(3), 0x407);
	rig_write(cpu, FABRIC_CTR(3), BIT(48) + 9);
	rig_write(cpu, CORE_CTR(3), 9);
	ck_assert_uint_eq(rig_read(cpu + 1, FABRIC_CTL(3)), 0x407);
	ck_assert_uint_eq(rig_read(cpu + 1, FABRIC_CTR(3)), 9);
	ck_assert_uint_eq(rig_read(cpu + 1, CORE_CTR(3)), 0);
}
END_TEST
