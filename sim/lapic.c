/*
 * The local APIC's counter entry, LVTPC, and the CPU's NMI latch (Intel SDM
 * volume 3; H39 to H44).  Vectored delivery is only counted.
 */
#include "sim/internal.h"

void
lapic_pmi(struct sim_cpu *cpu)
{
	if ((cpu->lvtpc & SIM_LVT_MASKED) != 0)
		return; /* H42 */
	if (cpu->profile->vendor == SIM_INTEL)
		cpu->lvtpc |= SIM_LVT_MASKED; /* H40, H41 */
	if ((cpu->lvtpc & SIM_LVT_MODE) == SIM_LVT_NMI)
		cpu->nmi_pending |= SIM_NMI_PMI;
	else
		cpu->vectored++;
}

void
sim_apic_enable(struct sim_cpu *cpu, bool enabled)
{
	cpu->apic_enabled = enabled;
	if (!enabled)
		cpu->lvtpc |= SIM_LVT_MASKED;
}

/* Whether unmasking now raises an interrupt for an old overflow. */
static bool
unmasking_fires(const struct sim_cpu *cpu)
{
	uint32_t old = 0;

	if (cpu->profile->pmi_on_unmask) /* H42 */
		old = cpu->overflowed;
	else if (cpu->profile->early_unmask_nmi) /* H63 */
		old = cpu->overflowed & cpu->unreloaded;
	if (!cpu->has_status) /* H31: a reload leaves no trace. */
		old &= cpu->unreloaded;
	FOREACH_COUNTER(i, old)
		if (cpu->counters[i].select.interrupt)
			return (true);
	return (false);
}

void
sim_lvtpc_write(struct sim_cpu *cpu, uint32_t value)
{
	bool was_masked = (cpu->lvtpc & SIM_LVT_MASKED) != 0;

	cpu->lvtpc = cpu->apic_enabled ? value : value | SIM_LVT_MASKED;
	if (was_masked && unmasking_fires(cpu))
		lapic_pmi(cpu);
}

/* An NMI from elsewhere: a watchdog, another CPU, the NMI button. */
void
sim_nmi_raise(struct sim_cpu *cpu)
{
	cpu->nmi_pending |= SIM_NMI_FOREIGN;
}

/* H43, H44: begin an NMI if one can be taken, and return its causes. */
unsigned
sim_nmi_take(struct sim_cpu *cpu)
{
	unsigned causes = cpu->nmi_pending;

	if (causes == 0 || cpu->nmi_blocked)
		return (0);
	cpu->nmi_pending = 0;
	cpu->nmi_blocked = true;
	return (causes);
}

void
sim_iret(struct sim_cpu *cpu)
{
	cpu->nmi_blocked = false;
}
