/*
 * The per-CPU sample rings: the NMI adds to them, the sampled thread completes
 * its user frames, and hardclock sweeps them.  Part of hwpmc_mod.c.
 */

/*
 * These two read only what is fixed from load to unload, or belongs to this
 * CPU, so they are spared the call before each access.
 */
__nosanitizethread static struct pmc_samplebuffer *
pmc_ring(int cpu, ring_type_t ring)
{
	return (pmc_pcpu[cpu]->pc_sb[ring]);
}

/* The PMC on the first configured hardware row above *ri, or NULL. */
__nosanitizethread static struct pmc *
pmc_next_configured(int cpu, int *ri)
{
	struct pmc_hw **rows = pmc_pcpu[cpu]->pc_hwpmcs;
	int n = MAX(*ri, md->pmd_classdep[PMC_MDEP_CLASS_INDEX_TSC].pcd_ri);

	while (++n < md->pmd_npmc)
		if (rows[n]->phw_pmc != NULL)
			return (rows[*ri = n]->phw_pmc);
	return (NULL);
}

/* User memory cannot be read in an NMI, so the thread does it on its way out.
 */
static void
pmc_post_callchain_callback(struct thread *td)
{
	if (!(td->td_pflags & TDP_CALLCHAIN)) {
		td->td_pflags |= TDP_CALLCHAIN;
		sched_pin();
	}
}

static int
pmc_add_sample(ring_type_t ring, struct pmc *pm, struct trapframe *tf)
{
	int callchaindepth = 1, cpu = curcpu, error = 0;
	struct pmc_samplebuffer *psb = pmc_ring(cpu, ring);
	struct pmc_sample *ps = PMC_PROD_SAMPLE(psb);
	bool inuserspace = TRAPF_USERMODE(tf);
	struct thread *td = curthread;

	/* SEAM pmc_add_sample.entry */
	if (ps->ps_nsamples != PMC_SAMPLE_FREE &&
	    psb->ps_prodidx != psb->ps_considx) {
		pm->pm_pcpu_state[cpu].pps_stalled = 1;
		counter_u64_add(pmc_stats.pm_intr_bufferfull, 1);
		error = ENOMEM;
		/* SEAM pmc_add_sample.full */
		goto done;
	}
	/* SEAM pmc_add_sample.room */
	ps->ps_cpu = cpu;
	ps->ps_flags = inuserspace ? PMC_CC_F_USERSPACE : 0;
	ps->ps_nsamples_actual = 0;
	ps->ps_pid = td->td_proc->p_pid;
	ps->ps_pmc = pm;
	ps->ps_td = td;
	ps->ps_ticks = ticks;
	ps->ps_tid = td->td_tid;
	ps->ps_tsc = pmc_rdtsc();
	/* SEAM pmc_add_sample.record */
	if (pm->pm_flags & PMC_F_CALLCHAIN)
		callchaindepth = pmc_callchaindepth;
	/* SEAM pmc_add_sample.depth */
	if (callchaindepth == 1) {
		ps->ps_pc[0] = PMC_TRAPFRAME_TO_PC(tf);
	} else if (inuserspace) {
		pmc_post_callchain_callback(td);
		callchaindepth = PMC_USER_CALLCHAIN_PENDING;
	} else {
		callchaindepth = pmc_save_kernel_callchain(
		    ps->ps_pc, callchaindepth, tf);
	}
	if (ring == PMC_UR)
		ps->ps_nsamples_actual = callchaindepth;
	ps->ps_nsamples = ring == PMC_UR ? PMC_USER_CALLCHAIN_PENDING :
					   callchaindepth;
	/* SEAM pmc_add_sample.publish */
	counter_u64_add(pm->pm_runcount, 1);
	psb->ps_prodidx++;
	/* SEAM pmc_add_sample.published */
done:
	if (callchaindepth != PMC_USER_CALLCHAIN_PENDING)
		DPCPU_SET(pmc_sampled, 1);
	/* SEAM pmc_add_sample.exit */
	return (error);
}

int
pmc_process_interrupt(int ring, struct pmc *pm, struct trapframe *tf)
{
	struct thread *td = curthread;

	/* SEAM pmc_process_interrupt.entry */
	if (!TRAPF_USERMODE(tf) && (pm->pm_flags & PMC_F_USERCALLCHAIN) &&
	    !(td->td_proc->p_flag & P_KPROC)) {
		atomic_add_int(&td->td_pmcpend, 1);
		ring = PMC_UR;
	}
	return (pmc_add_sample(ring, pm, tf));
}

/* Complete up to `count' of this thread's waiting entries on this CPU. */
static void
pmc_complete_samples(ring_type_t ring, struct trapframe *tf, u_int count)
{
	struct pmc_samplebuffer *psb = pmc_ring(curcpu, ring);
	uint64_t end, index;
	struct pmc_sample *ps;
	int frames, room;

	index = psb->ps_considx;
	for (end = psb->ps_prodidx; index < end && count > 0; index++) {
		ps = PMC_CONS_SAMPLE_OFF(psb, index);
		if (ps->ps_nsamples != PMC_USER_CALLCHAIN_PENDING ||
		    ps->ps_td != curthread ||
		    ps->ps_pmc->pm_state != PMC_STATE_RUNNING)
			continue;
		KASSERT(ps->ps_pmc->pm_flags & PMC_F_CALLCHAIN,
		    ("user frames for a PMC without PMC_F_CALLCHAIN"));
		frames = ps->ps_nsamples_actual;
		if ((room = pmc_callchaindepth - 1 - frames) > 0)
			frames += pmc_save_user_callchain(
			    &ps->ps_pc[frames], room, tf);
		if (ring == PMC_UR)
			counter_u64_add(pmc_stats.pm_merges, 1);
		/* A sweep may have given up on the entry meanwhile. */
		spinlock_enter();
		if (ps->ps_nsamples == PMC_USER_CALLCHAIN_PENDING)
			ps->ps_nsamples = frames;
		spinlock_exit();
		count--;
	}
}

/* The user-return ring is exempt from the TDP_CALLCHAIN test, unlike 15.0's. */
static void
pmc_capture_user_callchain(ring_type_t ring, struct trapframe *tf)
{
	struct thread *td = curthread;

	if (ring == PMC_UR) {
		for (int pass = 0; pass < 2 && td->td_pmcpend != 0; pass++)
			pmc_complete_samples(
			    ring, tf, atomic_readandclear_int(&td->td_pmcpend));
		td->td_pmcpend = 0;
	} else {
		MPASS(td->td_pflags & TDP_CALLCHAIN);
		pmc_complete_samples(ring, tf, UINT_MAX);
	}
	DPCPU_SET(pmc_sampled, 1);
}

/* A stalled counter is already reloaded, so it is started and not written. */
static void
pmc_resume_stalled(int cpu)
{
	struct pmc_classdep *pcd;
	int adjri, n = 0;
	struct pmc *pm;

	while ((pm = pmc_next_configured(cpu, &n)) != NULL) {
		if (pm->pm_state != PMC_STATE_RUNNING ||
		    !pm->pm_pcpu_state[cpu].pps_stalled ||
		    !pm->pm_pcpu_state[cpu].pps_cpustate ||
		    PMC_IS_COUNTING_MODE(PMC_TO_MODE(pm)))
			continue;
		pcd = pmc_ri_to_classdep(md, n, &adjri);
		pm->pm_pcpu_state[cpu].pps_stalled = 0;
		/* SEAM pmc_process_samples.resume */
		pcd->pcd_start_pmc(cpu, adjri, pm);
		/* SEAM pmc_process_samples.resumed */
	}
}

static void
pmc_process_samples(int cpu, ring_type_t ring)
{
	struct pmc_samplebuffer *psb = pmc_ring(cpu, ring);
	struct pmc_owner *po;
	struct pmc_sample *ps;
	struct thread *td;
	struct pmc *pm;
	int n;

	/* SEAM pmc_process_samples.entry */
	KASSERT(cpu == curcpu, ("sweeping another CPU's ring"));
	for (n = 0; psb->ps_considx < psb->ps_prodidx; n++, psb->ps_considx++) {
		ps = PMC_CONS_SAMPLE(psb);
		if (ps->ps_nsamples == PMC_SAMPLE_FREE)
			continue;
		pm = ps->ps_pmc;
		/* SEAM pmc_process_samples.taken */
		if (pm->pm_state != PMC_STATE_RUNNING)
			goto entrydone;
		po = pm->pm_owner;
		/* SEAM pmc_process_samples.running */
		if (ps->ps_nsamples == PMC_USER_CALLCHAIN_PENDING) {
			if (ticks - ps->ps_ticks < 2) {
				DPCPU_SET(pmc_sampled, 1);
				break;
			}
			counter_u64_add(pmc_stats.pm_overwrites, 1);
			/* SEAM pmc_process_samples.expired */
			goto entrydone;
		}
		/* SEAM pmc_process_samples.complete */
		if (pm->pm_flags & PMC_F_ATTACHED_TO_OWNER) {
			td = FIRST_THREAD_IN_PROC(po->po_owner);
			if (ps->ps_flags & PMC_CC_F_USERSPACE)
				addupc_intr(td, ps->ps_pc[0], 1);
			/* SEAM pmc_process_samples.deliver */
		} else {
			pmclog_process_callchain(pm, ps);
		}
		/* SEAM pmc_process_samples.delivered */
	entrydone:
		ps->ps_nsamples = PMC_SAMPLE_FREE;
		counter_u64_add(pm->pm_runcount, -1);
	}
	counter_u64_add(pmc_stats.pm_log_sweeps, 1);
	/* SEAM pmc_process_samples.swept */
	if (n > 0)
		pmc_resume_stalled(cpu);
}

static int
pmc_hook_handler(struct thread *td, int function, void *arg)
{
	int cpu = curcpu;

	switch (function) {
	case PMC_FN_DO_SAMPLES:
		DPCPU_SET(pmc_sampled, 0);
		/* SEAM pmc_hook_handler.sweep */
		for (ring_type_t ring = PMC_HR; ring < PMC_NUM_SR; ring++)
			pmc_process_samples(cpu, ring);
		/* SEAM pmc_hook_handler.swept */
		break;
	case PMC_FN_USER_CALLCHAIN:
		pmc_capture_user_callchain(PMC_HR, arg);
		sched_unpin();
		td->td_pflags &= ~TDP_CALLCHAIN;
		break;
	case PMC_FN_THR_USERRET:
		sched_pin();
		pmc_capture_user_callchain(PMC_UR, td->td_frame);
		sched_unpin();
		break;
	default:
		break;
	}
	return (0);
}
