/*
 * Copyright (c) 2027 The pmcsim authors
 *
 * SPDX-License-Identifier: BSD-2-Clause
 */

/*
 * What the rest of hwpmc knows of the in-kernel sampler.
 */

#ifndef _DEV_HWPMC_SAMPLER_H_
#define _DEV_HWPMC_SAMPLER_H_

/* A rescaled reload stays within this factor of the requested one. */
#define PMC_SAMPLER_RANGE 4

extern struct pmc_owner pmc_sampler_owner;

static inline bool
pmc_sampler_owns(const struct pmc *pm)
{
	return (pm->pm_owner == &pmc_sampler_owner);
}

#if defined(__amd64__) || defined(__i386__)
/* Each is called on the PMC's own CPU; the last two by the NMI handlers. */
void pmc_sampler_clock_init(uint64_t reload, uint64_t floor);
void pmc_sampler_clock_restart(void);
void pmc_sampler_clock_measure(struct pmc *pm);
uint64_t pmc_sampler_clock_rescale(struct pmc *pm);
#else
#define pmc_sampler_clock_init(reload, floor) ((void)0)
#define pmc_sampler_clock_restart() ((void)0)
#endif

#endif /* !_DEV_HWPMC_SAMPLER_H_ */
