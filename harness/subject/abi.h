/*
 * The kernel structures that pmcsim and a module both touch.  Their layouts
 * come from the module's DWARF, so no FreeBSD version is built in.
 */
#ifndef SUBJECT_ABI_H
#define SUBJECT_ABI_H

#include <string.h>

#include "harness/subject/debug.h"

/* WHOLE(structure) and MEMBER(structure, member), which every hwpmc has. */
#define ABI_DRIVER(WHOLE, MEMBER)               \
	WHOLE(pcpu)                             \
	MEMBER(pcpu, pc_curthread)              \
	MEMBER(pcpu, pc_cpuid)                  \
	MEMBER(pcpu, pc_dynamic)                \
	WHOLE(proc)                             \
	MEMBER(proc, p_flag)                    \
	MEMBER(proc, p_pid)                     \
	WHOLE(thread)                           \
	MEMBER(thread, td_critnest)             \
	MEMBER(thread, td_frame)                \
	MEMBER(thread, td_kstack)               \
	MEMBER(thread, td_kstack_pages)         \
	MEMBER(thread, td_lock)                 \
	MEMBER(thread, td_oncpu)                \
	MEMBER(thread, td_pflags)               \
	MEMBER(thread, td_pinned)               \
	MEMBER(thread, td_pmcpend)              \
	MEMBER(thread, td_priority)             \
	MEMBER(thread, td_proc)                 \
	MEMBER(thread, td_tid)                  \
	WHOLE(trapframe)                        \
	MEMBER(trapframe, tf_cs)                \
	MEMBER(trapframe, tf_rbp)               \
	MEMBER(trapframe, tf_rip)               \
	MEMBER(trapframe, tf_rsp)               \
	MEMBER(lock_object, lo_flags)           \
	MEMBER(lock_object, lo_name)            \
	WHOLE(mtx)                              \
	MEMBER(mtx, mtx_lock)                   \
	MEMBER(sysinit, func)                   \
	MEMBER(sysinit, order)                  \
	MEMBER(sysinit, subsystem)              \
	MEMBER(sysinit, udata)                  \
	MEMBER(moduledata, evhand)              \
	MEMBER(moduledata, priv)                \
	MEMBER(syscall_module_data, chainarg)   \
	MEMBER(syscall_module_data, chainevh)   \
	MEMBER(syscall_module_data, new_sysent) \
	MEMBER(sysent, sy_call)                 \
	MEMBER(sysctl_oid, oid_arg1)            \
	MEMBER(sysctl_oid, oid_name)            \
	MEMBER(pmc_mdep, pmd_classdep)          \
	MEMBER(pmc_mdep, pmd_nclass)            \
	MEMBER(pmc_classdep, pcd_allocate_pmc)  \
	MEMBER(pmc_classdep, pcd_config_pmc)    \
	MEMBER(pmc_classdep, pcd_read_pmc)      \
	MEMBER(pmc_classdep, pcd_start_pmc)     \
	MEMBER(pmc_classdep, pcd_write_pmc)     \
	MEMBER(pmc_op_getpmcinfo, pm_pmcs)      \
	MEMBER(pmc_info, pm_enabled)            \
	MEMBER(pmc_info, pm_ownerpid)           \
	MEMBER(pmc_info, pm_rowdisp)            \
	MEMBER(pmc_op_configurelog, pm_logfd)   \
	MEMBER(pmc_op_pmcadmin, pm_pmc)         \
	MEMBER(pmc_op_pmcadmin, pm_state)       \
	WHOLE(pmc_op_pmcallocate)               \
	MEMBER(pmc_op_pmcallocate, pm_ev)       \
	MEMBER(pmc_op_pmcrw, pm_value)          \
	MEMBER(pmc_op_pmcallocate, pm_caps)     \
	MEMBER(pmc_op_pmcallocate, pm_count)    \
	MEMBER(pmc_op_pmcallocate, pm_cpu)      \
	MEMBER(pmc_op_pmcallocate, pm_flags)    \
	MEMBER(pmc_op_pmcallocate, pm_mode)     \
	MEMBER(pmc_op_pmcallocate, pm_pmcid)

/* What only a module with the in-kernel sampler has. */
#define ABI_SAMPLER(WHOLE, MEMBER)           \
	WHOLE(pmc_sample_info)               \
	MEMBER(pmc_sample_info, hs_cpu)      \
	MEMBER(pmc_sample_info, hs_flags)    \
	MEMBER(pmc_sample_info, hs_freq_mhz) \
	MEMBER(pmc_sample_info, hs_nframes)  \
	MEMBER(pmc_sample_info, hs_pc)       \
	MEMBER(pmc_sample_info, hs_pid)      \
	MEMBER(pmc_sample_info, hs_pmc_id)   \
	MEMBER(pmc_sample_info, hs_tid)      \
	MEMBER(pmc_sample_info, hs_tsc)

/* What FreeBSD's own hwpmc has and the stand-in lacks: processes and logs. */
#define ABI_PROCESSES(WHOLE, MEMBER, PATH)              \
	MEMBER(proc, p_pptr)                            \
	MEMBER(proc, p_ucred)                           \
	PATH(next_process, "proc.p_list.le_next")       \
	PATH(first_child, "proc.p_children.lh_first")   \
	PATH(next_sibling, "proc.p_sibling.le_next")    \
	PATH(first_thread, "proc.p_threads.tqh_first")  \
	PATH(next_thread, "thread.td_plist.tqe_next")   \
	MEMBER(thread, td_ucred)                        \
	WHOLE(ucred)                                    \
	MEMBER(ucred, cr_groups)                        \
	MEMBER(ucred, cr_prison)                        \
	MEMBER(ucred, cr_ruid)                          \
	MEMBER(ucred, cr_svuid)                         \
	MEMBER(ucred, cr_uid)                           \
	WHOLE(file)                                     \
	MEMBER(file, f_count)                           \
	MEMBER(file, f_ops)                             \
	WHOLE(fileops)                                  \
	MEMBER(fileops, fo_write)                       \
	MEMBER(uio, uio_iov)                            \
	MEMBER(uio, uio_resid)                          \
	MEMBER(iovec, iov_base)                         \
	MEMBER(pmclog_header, pl_tsc)                   \
	WHOLE(pmclog_header)                            \
	WHOLE(pmckern_map_in)                           \
	WHOLE(pmckern_map_out)                          \
	WHOLE(pmckern_procexec)                         \
	MEMBER(pmckern_procexec, pm_credentialschanged) \
	WHOLE(pmckern_soft)                             \
	PATH(soft_cpu, "pmckern_soft.pm_cpu")           \
	PATH(soft_event, "pmckern_soft.pm_ev")          \
	PATH(soft_frame, "pmckern_soft.pm_tf")          \
	WHOLE(pmc_soft)                                 \
	MEMBER(pmc_soft, ps_running)                    \
	PATH(attach_id, "pmc_op_pmcattach.pm_pmc")      \
	PATH(attach_pid, "pmc_op_pmcattach.pm_pid")     \
	PATH(getmsr_id, "pmc_op_getmsr.pm_pmcid")       \
	MEMBER(pmc_op_getmsr, pm_msr)

/* OTHER(name, path, is_required): odd names, and what some versions lack. */
#define ABI_OTHERS(OTHER)                                                      \
	OTHER(info_class, "pmc_info.pm_class", true)                           \
	OTHER(allocate_class, "pmc_op_pmcallocate.pm_class", true)             \
	OTHER(                                                                 \
	    amd_config, "pmc_op_pmcallocate.pm_md.pm_amd.pm_amd_config", true) \
	OTHER(                                                                 \
	    iap_config, "pmc_op_pmcallocate.pm_md.pm_iap.pm_iap_config", true) \
	OTHER(rw_flags, "pmc_op_pmcrw.pm_flags", true)                         \
	OTHER(rw_id, "pmc_op_pmcrw.pm_pmcid", true)                            \
	OTHER(hs_reserved, "pmc_sample_info.hs_reserved", false)               \
	OTHER(pc_prvspace, "pcpu.pc_prvspace", false)                          \
	OTHER(p_mtx, "proc.p_mtx", false)

#define ABI_DECLARE_WHOLE(structure) struct layout structure;
#define ABI_DECLARE_MEMBER(structure, member) struct layout member;
#define ABI_DECLARE_OTHER(name, path, is_required) struct layout name;
#define ABI_DECLARE_PATH(name, path) struct layout name;

struct abi {
	uint32_t version;    /* PMC_VERSION */
	uint32_t enable_pmc; /* its index in FreeBSD 12's apic_ops, or 0 */
	bool has_sampler;
	bool has_processes;
	bool has_inline_locks;
	bool registers_nmi;
	bool has_kva_layout; /* else the kernel's addresses are compiled in */
	ABI_PROCESSES(ABI_DECLARE_WHOLE, ABI_DECLARE_MEMBER, ABI_DECLARE_PATH)
	ABI_DRIVER(ABI_DECLARE_WHOLE, ABI_DECLARE_MEMBER)
	ABI_SAMPLER(ABI_DECLARE_WHOLE, ABI_DECLARE_MEMBER)
	ABI_OTHERS(ABI_DECLARE_OTHER)
};

bool abi_read(struct abi *abi, const struct debug *d, GError **err);

static inline void *
abi_at(const void *object, struct layout member)
{
	return ((char *)object + member.offset);
}

/* A member that this version lacks reads as zero, and ignores writes. */
static inline uint64_t
abi_get(const void *object, struct layout member)
{
	const void *p = abi_at(object, member);

	switch (member.size) {
	case sizeof(uint8_t):
		return (*(const uint8_t *)p);
	case sizeof(uint16_t):
		return (*(const uint16_t *)p);
	case sizeof(uint32_t):
		return (*(const uint32_t *)p);
	case sizeof(uint64_t):
		return (*(const uint64_t *)p);
	default:
		return (0);
	}
}

static inline void
abi_set(void *object, struct layout member, uint64_t value)
{
	if (member.size == sizeof(value))
		memcpy(abi_at(object, member), &value, sizeof(value));
	else
		memcpy(abi_at(object, member), &value,
		    MIN(member.size, sizeof(value)));
}

#endif
