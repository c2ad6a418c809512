/* Arguments of the system calls that the stand-in has.  Part of <sys/pmc.h>. */

struct pmc_syscall_args {
	register_t pmop_code;
	void *pmop_data;
};

struct pmc_op_pmcallocate {
	uint32_t pm_caps;
	uint32_t pm_cpu;
	enum pmc_class pm_class;
	enum pmc_event pm_ev;
	uint32_t pm_flags;
	enum pmc_mode pm_mode;
	pmc_id_t pm_pmcid; /* the result */
	pmc_value_t pm_count;
	union {
		struct pmc_md_amd_op_pmcallocate pm_amd;
		struct pmc_md_iap_op_pmcallocate pm_iap;
	} pm_md;
};

struct pmc_op_pmcadmin {
	int pm_cpu;
	int pm_pmc; /* a row */
	enum pmc_state pm_state;
};

struct pmc_op_simple {
	pmc_id_t pm_pmcid;
};

struct pmc_op_pmcrw {
	uint32_t pm_flags;
	pmc_id_t pm_pmcid;
	pmc_value_t pm_value;
};

struct pmc_op_configurelog {
	int pm_flags;
	int pm_logfd;
};

struct pmc_info {
	enum pmc_class pm_class;
	int pm_enabled;
	enum pmc_disp pm_rowdisp;
	pid_t pm_ownerpid;
};

struct pmc_op_getpmcinfo {
	int32_t pm_cpu;
	struct pmc_info pm_pmcs[];
};
