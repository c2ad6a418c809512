#include "tests/unit/sim/rig.h"

#include "harness/scenario/profile.h"

struct rig {
	struct sim_profile profile;
	struct sim_machine machine;
	struct sim_cpu cpus[2];
};

static void
apply_settings(struct sim_profile *profile, const char *settings)
{
	g_autofree char *text = g_strdup_printf("{ %s }", settings);
	GError *error = nullptr;
	struct binder b = { .err = &error };

	b.file = yaml_file_parse("settings", text, &error);
	if (b.file == nullptr ||
	    !bind_machine(&b, nullptr, bind_root(&b), profile))
		ck_abort_msg("%s", error->message);
	yaml_file_free(b.file);
}

struct sim_cpu *
rig_boot(const char *profile, const char *settings)
{
	static GSList *rigs; /* They last as long as the test's process. */
	const struct profile *p = profile_find(profile, nullptr);
	struct rig *rig;

	ck_assert_ptr_nonnull(p);
	rig = g_new0(struct rig, 1);
	rigs = g_slist_prepend(rigs, rig);
	rig->profile = p->machine;
	if (settings != nullptr)
		apply_settings(&rig->profile, settings);
	sim_machine_init(&rig->machine, &rig->profile);
	for (int i = 0; i < (int)nitems(rig->cpus); i++)
		sim_cpu_init(&rig->cpus[i], &rig->machine, i);
	return (rig->cpus);
}

uint64_t
rig_read(struct sim_cpu *cpu, uint32_t msr)
{
	uint64_t value = 0;

	if (sim_rdmsr(cpu, msr, &value) != SIM_OK)
		ck_abort_msg("RDMSR %#x failed", msr);
	return (value);
}

void
rig_write(struct sim_cpu *cpu, uint32_t msr, uint64_t value)
{
	if (sim_wrmsr(cpu, msr, value) != SIM_OK)
		ck_abort_msg("WRMSR %#x, %#jx failed", msr, (uintmax_t)value);
}

uint64_t
rig_rdpmc(struct sim_cpu *cpu, uint32_t index)
{
	uint64_t value = 0;

	if (sim_rdpmc(cpu, index, &value) != SIM_OK)
		ck_abort_msg("RDPMC %#x failed", index);
	return (value);
}

enum sim_result
rig_try_read(struct sim_cpu *cpu, uint32_t msr)
{
	uint64_t value;

	return (sim_rdmsr(cpu, msr, &value));
}

enum sim_result
rig_try_rdpmc(struct sim_cpu *cpu, uint32_t index)
{
	uint64_t value;

	return (sim_rdpmc(cpu, index, &value));
}

uint32_t
rig_cpuid(const struct sim_cpu *cpu, uint32_t leaf, enum cpuid_register reg)
{
	uint32_t regs[4];

	sim_cpuid(cpu, leaf, regs);
	return (regs[reg]);
}

void
rig_set_clock(struct sim_cpu *cpu, uint32_t mhz, uint32_t busy_percent,
    uint32_t duty_percent)
{
	struct sim_point point = {
		.khz = mhz * 1000,
		.busy_ppm = busy_percent * 10000,
		.duty_ppm = duty_percent * 10000,
	};

	sim_set_clock(cpu, &point);
}

void
rig_run_ps(struct sim_cpu *cpu, uint64_t ps)
{
	sim_advance(cpu, cpu->now_ps + ps);
}

void
rig_run_ns(struct sim_cpu *cpu, uint64_t ns)
{
	rig_run_ps(cpu, ns * 1000);
}

void
rig_sample(struct sim_cpu *cpu, uint32_t period)
{
	sim_lvtpc_write(cpu, LVT_NMI);
	if (cpu->profile->vendor == SIM_INTEL) {
		rig_write(cpu, PMC(0), -(uint64_t)period);
		rig_write(cpu, EVTSEL(0), COUNT | INT | INTEL_CYCLES);
	} else {
		rig_write(cpu, LEGACY_CTR(0), -(uint64_t)period);
		rig_write(cpu, LEGACY_CTL(0), COUNT | INT | AMD_CYCLES);
	}
}

unsigned
rig_nmi(struct sim_cpu *cpu)
{
	unsigned causes = sim_nmi_take(cpu);

	if (causes != 0)
		sim_iret(cpu);
	return (causes);
}
