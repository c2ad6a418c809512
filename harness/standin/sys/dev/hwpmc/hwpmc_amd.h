/* The stand-in's K8 class: register numbers and bits. */
#ifndef _DEV_HWPMC_AMD_H_
#define _DEV_HWPMC_AMD_H_

/* SEAM head */

#define AMD_PMC_EVSEL_0 0xC0010000
#define AMD_PMC_PERFCTR_0 0xC0010004
#define AMD_PMC_CORE_BASE 0xC0010200
#define AMD_PMC_L3_BASE 0xC0010230
#define AMD_PMC_DF_BASE 0xC0010240

#define AMD_PMC_USR 0x00010000
#define AMD_PMC_OS 0x00020000
#define AMD_PMC_EDGE 0x00040000
#define AMD_PMC_PC 0x00080000
#define AMD_PMC_INT 0x00100000
#define AMD_PMC_ENABLE 0x00400000
#define AMD_PMC_INVERT 0x00800000
#define AMD_PMC_TO_EVENTMASK(event) \
	((uint8_t)(event) | (uint64_t)((event) >> 8 & 0xF) << 32)
#define AMD_PMC_TO_UNITMASK(mask) ((uint32_t)(uint8_t)(mask) << 8)
#define AMD_PMC_TO_COUNTER(mask) ((uint32_t)(uint8_t)(mask) << 24)
#define AMD_VALID_BITS 0xFFFDFFFFFUL

#define AMD_PMC_WIDTH 48
#define AMD_PMC_IS_STOPPED(evsel) (!(rdmsr(evsel) & AMD_PMC_ENABLE))
#define AMD_PMC_HAS_OVERFLOWED(ri) (rdpmc(ri) >> (AMD_PMC_WIDTH - 1) == 0)
#define AMD_RELOAD_COUNT_TO_PERFCTR_VALUE(count) (-(count))

enum sub_class {
	PMC_AMD_SUB_CLASS_CORE,
	PMC_AMD_SUB_CLASS_L3_CACHE,
	PMC_AMD_SUB_CLASS_DATA_FABRIC,
};

struct pmc_md_amd_op_pmcallocate {
	uint64_t pm_amd_config;
	uint32_t pm_amd_sub_class;
};

struct pmc_md_amd_pmc {
	uint64_t pm_amd_evsel;
	/* SEAM pmc_md_amd_pmc.fields */
};

struct pmc_mdep;
void pmc_amd_initialize(struct pmc_mdep *md);
void pmc_amd_finalize(struct pmc_mdep *md);

/* SEAM body */

#endif
