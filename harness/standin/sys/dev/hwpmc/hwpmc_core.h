/* The stand-in's IAF and IAP classes: register numbers and bits. */
#ifndef _DEV_HWPMC_CORE_H_
#define _DEV_HWPMC_CORE_H_

/* SEAM head */

#define IAP_PMC0 0x0C1
#define IAP_EVSEL0 0x186
#define IAF_CTR0 0x309
#define IA32_PERF_CAPABILITIES 0x345
#define IAF_CTRL 0x38D
#define IA_GLOBAL_STATUS 0x38E
#define IA_GLOBAL_CTRL 0x38F
#define IA_GLOBAL_OVF_CTRL 0x390
#define IAP_A_PMC0 0x4C1

#define IAF_OS 0x1
#define IAF_USR 0x2
#define IAF_ANY 0x4
#define IAF_PMI 0x8
#define IAF_MASK 0xF
#define IAF_OFFSET 32
#define IAF_RI_TO_MSR(ri) (0x40000000 + (ri))

#define IAP_EVSEL(event) ((uint32_t)(uint8_t)(event))
#define IAP_UMASK(mask) ((uint32_t)(uint8_t)(mask) << 8)
#define IAP_CMASK(mask) ((uint32_t)(uint8_t)(mask) << 24)
#define IAP_USR 0x00010000
#define IAP_OS 0x00020000
#define IAP_EDGE 0x00040000
#define IAP_PC 0x00080000
#define IAP_INT 0x00100000
#define IAP_ANY 0x00200000
#define IAP_EN 0x00400000
#define IAP_INV 0x00800000

#define IA_GLOBAL_STATUS_FLAG_CTR_FRZ (1UL << 59)
#define PERFCAP_FW_WRITE (1UL << 13)
#define DEBUGCTL_FREEZE_ON_PMI (1UL << 12)

struct pmc_md_iap_op_pmcallocate {
	uint64_t pm_iap_config;
	uint64_t pm_iap_rsp;
};

struct pmc_md_iaf_pmc {
	uint64_t pm_iaf_ctrl;
	/* SEAM pmc_md_iaf_pmc.fields */
};

struct pmc_md_iap_pmc {
	uint64_t pm_iap_evsel;
};

struct pmc_mdep;
void pmc_core_initialize(struct pmc_mdep *md);
void pmc_core_finalize(struct pmc_mdep *md);

/* SEAM body */

#endif
