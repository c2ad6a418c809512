# Where a diff's statements and fields go in the stand-in.
#
# A scope is a function or structure of FreeBSD's hwpmc.  Each of its seams is
# a SEAM comment in the stand-in, and stands for the places in FreeBSD that
# come directly `after' or `before' certain statements.  A hunk whose header
# and context do not name the scope must show one of its `known_by' patterns.
# Three lines of context may show no statement at all, so `amid' matches the
# comments and skipped lines around a hunk; it must be unique in its file.
#
# A pattern lists words that must all occur: in one statement for `after' and
# `before', anywhere in the nearby context for `known_by'.  ^word comes first
# in the statement, !word is absent, and word* is a prefix.  A closing brace
# borrows the words of the statement beyond it.  DECL is any declaration, OPEN
# a function's opening brace, and CUT a statement in which the context ends.
# PMCDBG lines are skipped, and so are assertions, but for those on pmc_ss_*,
# which a sampler's clean-up must come ahead of.

scopes:
  - name: amd_allocate_pmc
    file: sys/dev/hwpmc/hwpmc_amd.c
    known_by: [pm_amd_sub_class EINVAL, strlen pmc_cpuid pm_amd_evsel]
    seams:
      - name: fits
        about: the request fits row ri, and may still be refused
        after: [^if PMC_AMD_SUB_CLASS_DATA_FABRIC EINVAL]
        before: ["^if strlen pmc_cpuid {"]

  - name: amd_write_pmc
    file: sys/dev/hwpmc/hwpmc_amd.c
    known_by: [WRI, AMD_RELOAD_COUNT_TO_PERFCTR_VALUE PMC_IS_SAMPLING_MODE]
    seams:
      - name: entry
        about: before the count is negated
        amid: [complement sampling mode]
        after: [OPEN, DECL, ^pd amd_pmcdesc, ^mode PMC_TO_MODE]
        before: [DECL, ^pd amd_pmcdesc, ^mode PMC_TO_MODE, ^if PMC_IS_SAMPLING_MODE]
      - name: write
        about: v is the value for the counter, not yet written
        after: [^if AMD_RELOAD_COUNT_TO_PERFCTR_VALUE]
        before: [^wrmsr pm_perfctr]

  - name: amd_start_pmc
    file: sys/dev/hwpmc/hwpmc_amd.c
    known_by: [STA, Starting, "wrmsr pm_evsel config return !STO !OVERFLOW_WAIT_COUNT"]
    seams:
      - name: entry
        about: on entry
        amid: [STA amd start ri, Starting active]
        after: [OPEN, DECL, ^pd amd_pmcdesc]
        before: [DECL, ^pd amd_pmcdesc, ^config = AMD_PMC_ENABLE]
      - name: enable
        about: config is ready and the counter is still off
        amid: [STA amd start config]
        after: [^config = AMD_PMC_ENABLE]
        before: [^wrmsr pm_evsel]
      - name: exit
        about: the counter is on
        after: [^wrmsr pm_evsel]
        before: [^return]

  - name: amd_stop_pmc
    file: sys/dev/hwpmc/hwpmc_amd.c
    known_by: [STO, already stopped, DELAY, for OVERFLOW_WAIT_COUNT,
               "config pm_amd_evsel AMD_PMC_ENABLE wrmsr pm_evsel !STA !return !Starting"]
    seams:
      - name: entry
        about: on entry
        amid: [STO amd stop ri, already stopped]
        after: [OPEN, DECL, ^pd amd_pmcdesc]
        before: [DECL, ^pd amd_pmcdesc, ^config = AMD_PMC_ENABLE]
      - name: disable
        about: the counter is still on
        after: [^config = AMD_PMC_ENABLE]
        before: [^wrmsr pm_evsel]
      - name: disabled
        about: the counter is off; before the wait for a late NMI
        amid: [NMI latency newer]
        after: [^wrmsr pm_evsel]
        before: ["^for OVERFLOW_WAIT_COUNT {"]
      - name: exit
        about: after that wait
        after: ["} DELAY"]
        before: [^return]

  - name: amd_intr
    file: sys/dev/hwpmc/hwpmc_amd.c
    known_by: [retval, AMD_PMC_HAS_OVERFLOWED, pm_reloadcount, mismatch, active continue,
               pmc_process_interrupt, wrmsr perfctr, PMC_STATE_RUNNING, "uintmax_t config"]
    seams:
      - name: entry
        about: before the rows are scanned
        amid: [look PMCs interrupted, collapsed]
        after: [OPEN, DECL, ^cpu curcpu, ^retval 0, ^pac amd_pcpu]
        before: [DECL, ^cpu curcpu, ^retval 0, ^pac amd_pcpu, "^for i {"]
      - name: row
        about: pm is a sampling PMC on row i
        after: [^active]
        before: [^if AMD_PMC_HAS_OVERFLOWED]
      - name: claimed
        about: its counter has overflowed
        unless: [nmi_counter]
        after: [^if AMD_PMC_HAS_OVERFLOWED continue, ^retval 1]
        before: [^if pm_state PMC_STATE_RUNNING]
      - name: running
        about: and it is running; v is not yet set
        after: [^if pm_state continue, ^evsel amd_pmcdesc, ^perfctr amd_pmcdesc]
        before: [^evsel amd_pmcdesc, ^perfctr amd_pmcdesc, ^v pm_reloadcount]
      - name: reload
        about: v is the next reload, and may be changed
        after: [^v pm_reloadcount]
        before: [^config rdmsr]
      - name: disable
        about: config is the event select as read
        after: [^config rdmsr]
        before: [^wrmsr evsel AMD_PMC_ENABLE]
      - name: write
        about: the counter is off and not yet reloaded
        after: [^wrmsr evsel AMD_PMC_ENABLE]
        before: [^wrmsr perfctr]
      - name: queue
        about: it is reloaded; before the sample is queued
        after: [^wrmsr perfctr]
        before: [^error pmc_process_interrupt]
      - name: queued
        about: error is set; before the counter is restarted
        after: [^error pmc_process_interrupt]
        before: [^if error 0]
      - name: restarted
        about: at the end of the row
        after: [^if error wrmsr]
      - name: exit
        about: retval is final
        after: [^else pm_intr_ignored]
        before: [^if retval pm_intr_processed, ^return retval]

  - name: amd_pcpu_init
    file: sys/dev/hwpmc/hwpmc_amd.c
    known_by: [pc_hwpmcs first_ri phw]
    seams:
      - name: exit
        about: the CPU's rows are set up
        after: ["} pc_hwpmcs phw"]
        before: [^return]

  - name: amd_pcpu_fini
    file: sys/dev/hwpmc/hwpmc_amd.c
    known_by: [free pac]
    seams:
      - name: free
        about: before the CPU's state is freed
        before: [^free pac]

  - name: iaf_write_pmc
    file: sys/dev/hwpmc/hwpmc_core.c
    known_by: ["PMC_IS_SAMPLING_MODE iaf_reload_count_to_perfctr_value v !pm_state !pm_reloadcount"]
    seams:
      - name: entry
        about: before the count is converted
        after: [OPEN, DECL, ^cc core_pcpu]
        before: [DECL, ^cc core_pcpu, ^if PMC_IS_SAMPLING_MODE]

  - name: iaf_start_pmc
    file: sys/dev/hwpmc/hwpmc_core.c
    known_by: [iaf start, pc_iafctrl pm_iaf_ctrl, "pc_globalctrl IAF_OFFSET ri !STO !IAF_GLOBAL_CTRL_MASK",
               STA pc_globalctrl pc_iafctrl, STA iafctrl]
    seams:
      - name: entry
        about: before either control register is written
        after: [OPEN, DECL, ^cc core_pcpu]
        before: [DECL, ^cc core_pcpu, ^cc pc_iafctrl pm_iaf_ctrl]
      - name: enable
        about: between the fixed control and the global enable
        after: [^wrmsr IAF_CTRL]
        before: [^cc pc_globalctrl]
      - name: exit
        about: the counter is on
        amid: [STA iafctrl globalctrl]
        after: [^wrmsr IA_GLOBAL_CTRL]
        before: [^return]

  - name: iaf_stop_pmc
    file: sys/dev/hwpmc/hwpmc_core.c
    known_by: [iaf stop, STO iafctrl, "pc_iafctrl IAF_MASK = !v !IAF_CTR0"]
    seams:
      - name: entry
        about: the counter is still on
        after: [OPEN, DECL, ^cc core_pcpu]
        before: [DECL, ^cc core_pcpu, ^cc pc_iafctrl IAF_MASK]
      - name: exit
        about: the counter is off
        amid: [STO iafctrl globalctrl]
        after: [^wrmsr IAF_CTRL]
        before: [^return]

  - name: iap_start_pmc
    file: sys/dev/hwpmc/hwpmc_core.c
    known_by: [STA iap, "wrmsr IAP_EVSEL0 evsel IAP_EN",
               "} wrmsr IA_GLOBAL_CTRL pc_globalctrl return !IAF_OFFSET !IAF_CTRL !intrdisable !found_interrupt"]
    seams:
      - name: enable
        about: the counter is still off
        after: [OPEN, DECL, ^cc core_pcpu]
        before: [DECL, ^cc core_pcpu, ^evsel pm_iap_evsel, ^wrmsr IAP_EVSEL0]
      - name: exit
        about: the counter is on
        before: [^return]

  - name: core2_intr
    file: sys/dev/hwpmc/hwpmc_core.c
    # Its two loops read alike for three lines either side of the queueing.  A
    # hunk there is the fixed loop's, unless it or its context names the other,
    # or it is the second such hunk.
    known_by: [intrstatus, intrdisable, IAF_CTR0 n, "iaf_reload_count_to_perfctr_value pm_reloadcount",
               "core_iap_wroffset n", IA_GLOBAL_STATUS found_interrupt]
    seams:
      - name: entry
        about: before the status is read
        amid: [IA_GLOBAL_STATUS 0x38E, snapshot]
        after: [OPEN, DECL, ^cpu curcpu]
        before: [DECL, ^cpu curcpu, ^intrstatus rdmsr]
      - name: stopped
        about: the counters are stopped; before they are scanned
        amid: [interrupts fixed function]
        after: [^if intrstatus wrmsr IA_GLOBAL_CTRL, ^cc core_pcpu]
        before: [^cc core_pcpu, "^for core_iaf_npmc {"]
      - name: queue
        about: pm has overflowed fixed counter n; before the sample is queued
        twin: core2_intr.iap_queue
        sure_with: [iaf_*, core_iaf_ri, PMC_CLASS_IAF]
        unless: ["iap_* !iaf_*", core_iap_npmc, "pc_corepmcs !core_iaf_ri"]
        before: [^error pmc_process_interrupt]
      - name: queued
        about: error is set; v is not
        before: [^v iaf_reload_count_to_perfctr_value]
      - name: reload
        about: v is the value for the fixed counter, not yet written
        after: [^v iaf_reload_count_to_perfctr_value]
        before: [^wrmsr IAF_CTR0]
      - name: reloaded
        about: the fixed counter is reloaded
        amid: [INT iaf intr]
        after: [^wrmsr IAF_CTR0]
      - name: iap_queue
        about: pm has overflowed programmable counter n; before it is queued
        only_with: ["iap_* !iaf_*", core_iap_npmc, "pc_corepmcs !core_iaf_ri"]
        before: [^error pmc_process_interrupt]
      - name: iap_reload
        about: v is the value for the programmable counter, not yet written
        after: [^v iap_reload_count_to_perfctr_value]
        before: [^wrmsr core_iap_wroffset]
      - name: exit
        about: the counters run again
        amid: [INT fixedctrl globalctrl status]
        before: [^return found_interrupt]

  - name: core_pcpu_init
    file: sys/dev/hwpmc/hwpmc_core.c
    known_by: [MSR_DEBUGCTLMSR]
    seams:
      - name: exit
        about: the CPU's rows are set up
        after: ["} MSR_DEBUGCTLMSR", "} pc_hwpmcs phw"]
        before: [^return]

  - name: core_pcpu_fini
    file: sys/dev/hwpmc/hwpmc_core.c
    known_by: [free cc]
    seams:
      - name: free
        about: before the CPU's state is freed
        before: [^free cc]

  - name: pmc_add_sample
    file: sys/dev/hwpmc/hwpmc_mod.c
    known_by: [inuserspace, callchaindepth ps_nsamples, ps_ticks ps_tsc, ps_td ps_pid,
               pm_intr_bufferfull pps_stalled, callchaindepth ENOMEM, ps_prodidx done, callchaindepth pmc_sampled,
               ps_prodidx counter_u64_add pm_runcount 1]
    seams:
      - name: entry
        about: psb and ps are chosen; before the test for a full ring
        amid: [Allocate space sample buffer]
        after: [OPEN, DECL, ^error 0, ^cpu curcpu, ^psb pc_sb, ^inuserspace TRAPF_USERMODE,
                ^ps PMC_PROD_SAMPLE]
        before: [DECL, ^error 0, ^cpu curcpu, ^psb pc_sb, ^inuserspace TRAPF_USERMODE,
                 ^ps PMC_PROD_SAMPLE, "^if ps_considx ps_prodidx {"]
      - name: full
        about: the ring is full and pm has stalled
        amid: [SAM INT spc]
        after: [^pm pps_stalled, ^counter_u64_add pm_intr_bufferfull, ^error ENOMEM]
        before: [^error ENOMEM, ^goto done]
      - name: room
        about: the ring has room; ps is not yet filled in
        amid: [Fill entry]
        after: ["} goto done"]
        before: [^td curthread]
      - name: record
        about: ps is filled in, but for its frames
        after: [^td curthread, ^ps ps_pmc, ^ps ps_td, ^ps ps_pid, ^ps ps_tid, ^ps ps_tsc,
                ^ps ps_ticks, ^ps ps_cpu, ^ps ps_flags, ^ps ps_nsamples_actual 0]
        before: [^callchaindepth PMC_F_CALLCHAIN, ^ps ps_nsamples_actual 0]
      - name: depth
        about: callchaindepth is set; before the stack is walked
        after: [^callchaindepth PMC_F_CALLCHAIN]
        before: ["^if callchaindepth 1 {"]
      - name: publish
        about: ps is complete and not yet visible to the sweep
        after: ["} ps_nsamples PMC_USER_CALLCHAIN_PENDING"]
        before: [^counter_u64_add pm_runcount]
      - name: published
        about: ps is queued
        after: [^psb ps_prodidx]
        before: [^done]
      - name: exit
        about: error is final
        after: [^if callchaindepth pmc_sampled]
        before: [^return error]

  - name: pmc_process_interrupt
    file: sys/dev/hwpmc/hwpmc_mod.c
    known_by: [PMC_F_USERCALLCHAIN P_KPROC]
    seams:
      - name: entry
        about: before the ring is chosen
        after: [OPEN, DECL, ^td curthread]
        before: [DECL, ^td curthread, "^if PMC_F_USERCALLCHAIN {"]

  - name: pmc_process_samples
    file: sys/dev/hwpmc/hwpmc_mod.c
    known_by: [entrydone, pmclog_process_callchain, addupc_intr, pm_log_sweeps counter_u64_add,
               PMC_F_ATTACHED_TO_OWNER PMC_CC_F_USERSPACE, PMC_CONS_SAMPLE,
               "pps_stalled pcd_start_pmc !pcd_write_pmc !critical_exit !error !pps_overflowcnt continue",
               "pps_stalled 0 void pcd_start_pmc !pcd_write_pmc !pps_cpustate"]
    seams:
      - name: entry
        about: before the ring is swept
        after: [OPEN, DECL, ^psb pc_sb, ^delta ps_prodidx]
        before: [DECL, ^psb pc_sb, "^for ps_considx {"]
      - name: taken
        about: ps and pm are an entry and its PMC, in any state
        after: [^pm ps_pmc]
        before: [^if pm_state PMC_STATE_RUNNING entrydone]
      - name: running
        about: the PMC is running; the entry may still wait for user frames
        amid: [non sampling mode PMC_IS_SAMPLING_MODE, pending AST]
        after: [^if pm_state PMC_STATE_RUNNING entrydone, ^po pm_owner]
        before: [^po pm_owner, "^if PMC_USER_CALLCHAIN_PENDING {"]
      - name: expired
        about: the entry has waited too long, and is about to be dropped
        after: [^counter_u64_add pm_overwrites]
      - name: complete
        about: the entry is complete; `goto entrydone' keeps it from the log
        amid: [SAM OPS, attached owner PC user]
        after: ["} break"]
        before: ["^if PMC_F_ATTACHED_TO_OWNER {"]
      - name: deliver
        about: for one more `} else if (...) {' ahead of the log
        continues_if: true
        before: ["} else pmclog_process_callchain", "} else CUT !if"]
      - name: delivered
        about: the entry is delivered and not yet free
        after: [^else pmclog_process_callchain]
        before: [^entrydone]
      - name: swept
        about: after the sweep, which passed n entries
        amid: [enable stalled failed]
        after: [^counter_u64_add pm_log_sweeps]
        before: [^counter_u64_add pm_log_sweeps, ^if n 0 return]
      - name: resume
        about: pm was stalled, and is about to be restarted
        after: [^pm pps_stalled 0]
        before: [pcd_start_pmc]
      - name: resumed
        about: pm runs again
        after: [pcd_start_pmc]

  - name: pmc_hook_handler
    file: sys/dev/hwpmc/hwpmc_mod.c
    known_by: [pmc_process_samples PMC_HR, pmc_process_samples PMC_UR]
    seams:
      - name: sweep
        about: in hardclock, before this CPU's rings are swept
        before: [^pmc_process_samples PMC_HR]
      - name: swept
        about: after they are swept
        after: [^pmc_process_samples PMC_UR]

  - name: pmc_allocate_pmc_descriptor
    file: sys/dev/hwpmc/hwpmc_mod.c
    known_by: [pm_pcpu_state malloc, allocate return pmc PMCDBG1 ALL]
    seams:
      - name: exit
        about: pmc is allocated
        after: [^pmc pm_pcpu_state malloc]
        before: [^return pmc]

  - name: pmc_destroy_pmc_descriptor
    file: sys/dev/hwpmc/hwpmc_mod.c
    known_by: [counter_u64_free pm_runcount, free pm_pcpu_state]
    seams:
      - name: free
        about: before pm is freed
        amid: [destroying pmc]
        after: [^counter_u64_free pm_runcount]
        before: [^counter_u64_free pm_runcount, ^free pm_pcpu_state]

  - name: pmc_wait_for_pmc_idle
    file: sys/dev/hwpmc/hwpmc_mod.c
    known_by: [maxloop, pmclog_flush pm_runcount, "pmc_force_context_switch pm_runcount"]
    seams:
      - name: entry
        about: before the wait
        amid: [Loop runcount]
        after: [OPEN, DECL, ^maxloop pmc_cpu_max]
        before: ["^while pm_runcount {"]
      - name: sleep
        about: on each pass, before the sleep of one tick
        after: ["^while pm_runcount {", "^maxloop !pmc_cpu_max"]
        before: ["^maxloop !pmc_cpu_max", ^pmc_force_context_switch]

  - name: pmc_initialize
    file: sys/dev/hwpmc/hwpmc_mod.c
    known_by: [pmc_stats counter_u64_alloc, pmclog_initialize, pmc_hook pmc_hook_handler,
               EVENTHANDLER_REGISTER, CK_LIST_INIT pmc_ss_owners]
    seams:
      - name: counters
        about: early, with md still NULL
        after: [^pmc_stats counter_u64_alloc]
      - name: ready
        about: all is set up but pmc_hook
        amid: [register kld event handlers]
        after: [^pmclog_initialize, EVENTHANDLER_REGISTER, ^CK_LIST_INIT, ^pmc_ss_count 0,
                ^pmc_intr pmd_intr]
        before: [^pmclog_initialize, ^pmc_intr pmd_intr, ^pmc_hook pmc_hook_handler]
      - name: exit
        about: the driver is usable
        after: [^pmc_hook pmc_hook_handler]
        before: ["^if error 0 printf {"]

  - name: pmc_cleanup
    file: sys/dev/hwpmc/hwpmc_mod.c
    known_by: [cleanup PMCDBG0, EVENTHANDLER_DEREGISTER, pmc_intr NULL, DPCPU_ID_SET pmc_sampled,
               "pmc_hook NULL sx_xunlock !EINVAL !ENOSYS", "pmc_hook = NULL !sx_xlock !sx_slock",
               CK_LIST_EMPTY, pmclog_shutdown,
               counter_u64_free pmc_stats, taskqueue_drain, hashdestroy, pmc_ownerhashmask for]
    seams:
      - name: entry
        about: nothing is torn down, and pmc_sx is not held
        amid: [switch off sampling]
        unless: [pmc_process pp]
        after: [OPEN, DECL]
        before: [DECL, ^CPU_FOREACH pmc_sampled]
      - name: lock
        about: no CPU asks for a sweep; before pmc_sx is taken
        after: [^CPU_FOREACH pmc_sampled, ^pmc_intr NULL]
        before: [^pmc_intr NULL, ^sx_xlock]
      - name: locked
        about: pmc_sx is held and pmc_hook is still set
        before: [^pmc_hook = NULL]
      - name: unhooked
        about: pmc_hook is NULL, so hardclock no longer sweeps
        after: [^pmc_hook = NULL]
        before: [^EVENTHANDLER_DEREGISTER]
      - name: owners
        about: before userland's owners are released
        after: [^EVENTHANDLER_DEREGISTER kld_unload]
      - name: released
        about: they are released; before pmc_ss_owners must be empty
        after: [^taskqueue_drain, ^pmc_thread_descriptor_pool_drain, ^mtx_destroy,
                "} pmc_processhash = NULL", "} pmc_ownerhash = NULL"]
        before: [^taskqueue_drain, ^pmc_thread_descriptor_pool_drain, ^mtx_destroy,
                 ^KASSERT pmc_ss_owners]
      - name: teardown
        about: before the classes and rings are torn down
        amid: [processor class dependent cleanup]
        after: [^KASSERT pmc_ss_count, ^maxcpu pmc_cpu_max]
      - name: exit
        about: all is freed, and pmc_sx is still held
        after: [^pmclog_shutdown, ^counter_u64_free pmc_stats]
        before: [^pmclog_shutdown, ^counter_u64_free pmc_stats]

  - name: load
    file: sys/dev/hwpmc/hwpmc_mod.c
    known_by: [MOD_LOAD, MOD_SHUTDOWN, pmc_cleanup break]
    seams:
      - name: load
        about: MOD_LOAD, before pmc_initialize()
        before: [^error pmc_initialize]
      - name: unload
        about: MOD_UNLOAD and MOD_SHUTDOWN, before pmc_cleanup()
        before: [^pmc_cleanup]
      - name: unloaded
        about: after it
        after: [^pmc_cleanup]

# Structures have one seam each, found by the names of neighbouring fields.
structures:
  - {name: pmc, file: sys/sys/pmc.h,
     fields: [pm_targets, pm_next, pm_gv, pm_sc, pm_pcpu_state, pm_cpustate, pm_owner,
              pm_runcount, pm_id, pmc_md_pmc]}
  - {name: pmc_classdep, file: sys/sys/pmc.h, fields: [pcd_*]}
  - {name: pmc_cpu, file: sys/sys/pmc.h, fields: [pc_state, pc_sb, pc_hwpmcs]}
  - {name: pmc_driverstats, file: sys/sys/pmc.h, fields: ["counter_u64_t pm_* !pm_runcount"]}
  - {name: pmc_hw, file: sys/sys/pmc.h, fields: [phw_*]}
  - {name: pmc_mdep, file: sys/sys/pmc.h, fields: [pmd_*]}
  - {name: pmc_owner, file: sys/sys/pmc.h, fields: [po_*]}
  - {name: pmc_pcpu_state, file: sys/sys/pmc.h, fields: [pps_*]}
  - {name: pmc_sample, file: sys/sys/pmc.h,
     fields: ["ps_* !ps_prodidx !ps_considx !ps_callchains !ps_samples"]}
  - {name: pmc_samplebuffer, file: sys/sys/pmc.h,
     fields: [ps_prodidx, ps_considx, ps_callchains, ps_samples]}
  - {name: amd_cpu, file: sys/dev/hwpmc/hwpmc_amd.c, fields: [pmc_hw pc_amdpmcs]}
  - {name: core_cpu, file: sys/dev/hwpmc/hwpmc_core.c,
     fields: [volatile pc_iafctrl, volatile pc_globalctrl, pmc_hw pc_corepmcs]}
  - {name: pmc_md_amd_pmc, file: sys/dev/hwpmc/hwpmc_amd.h, fields: [pm_amd_evsel]}
  - {name: pmc_md_iaf_pmc, file: sys/dev/hwpmc/hwpmc_core.h, fields: [pm_iaf_ctrl]}

# Kernel headers that a diff may include.  kernel/kernel.h stands for them all.
headers:
  - sys/{_cpuset,_lock,_mutex,_null,_stdarg,_stdint,_types,atomic_common,bus,callout,cdefs}.h
  - sys/{ck,condvar,conf,counter,cpu,cpuset,domainset,endian,epoch,errno,eventhandler}.h
  - sys/{exterrvar,jail,kassert,kdb,kernel,kthread,ktr,libkern,limits,linker,lock,malloc}.h
  - sys/{module,mutex,param,pcpu,pmclog,priority,priv,proc,queue,reboot,refcount,rmlock}.h
  - sys/{rwlock,sbuf,sched,sdt,signalvar,smp,stdatomic,stdckdint,stddef,stdint,sx,sysctl}.h
  - sys/{sysent,syslog,systm,taskqueue,time,timetc,types,unistd}.h
  - machine/{_inttypes,atomic,clock,cpu,cpufunc,cputypes,frame,intr_machdep,md_var,pcb,pcpu}.h
  - machine/{pmc_mdep,smp,specialreg,stack,vmparam}.h
  - x86/{apicvar,clock,cputypes,specialreg,x86_var}.h
  - vm/{pmap,uma,vm,vm_extern,vm_param}.h
  - sys/dev/hwpmc/{hwpmc_soft,hwpmc_tsc}.h
