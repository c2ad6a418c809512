# What `pmcsim boot' runs inside QEMU.  It is kernel code, so it has flags of its
# own, and takes none from CFLAGS.

GUEST = harness/engine/qemu/guest
GUEST_CFLAGS = -DGUEST -O2 -ffreestanding -mcmodel=kernel -mno-red-zone \
	-mgeneral-regs-only -fno-stack-protector -fcf-protection=none \
	-fno-asynchronous-unwind-tables -fno-optimize-sibling-calls \
	-ffunction-sections -fdata-sections -DG_DISABLE_ASSERT -U_FORTIFY_SOURCE -Wa,--noexecstack

guest_objects = $(patsubst %,$(B)/guest/%.o,$(basename $(1)))

# The probe, with the native engine's model and scenario player.
PROBE_OBJS = $(call guest_objects,$(SIM_SRCS) $(wildcard $(GUEST)/probe/*.[cS]) \
	$(addprefix harness/scenario/,consumer.c libpmc.c play.c pmcstat.c \
	pmu_event.c) \
	$(addprefix harness/kernel/,boot.c context.c identify.c interrupt.c \
	libkern.c machine.c sched.c steps.c))
FREEBSD_OBJS = $(PROBE_OBJS) $(call guest_objects,$(wildcard $(GUEST)/freebsd/*.c))

# The stand-in guest has all of the simulated kernel but its time and stacks.
STANDIN_OBJS = $(sort $(PROBE_OBJS) $(call guest_objects, \
	$(wildcard $(GUEST)/kernel/*.[cS]) harness/engine/fault.c \
	harness/engine/hooks.c $(filter-out %/frames.c %/queue.c %/snapshot.c, \
	$(wildcard harness/kernel/*.c))))

$(B)/guest/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(HOST_CFLAGS) $(GUEST_CFLAGS) -MMD -c -o $@ $<

$(B)/guest/%.o: %.S
	@mkdir -p $(@D)
	$(CC) -I. -Wa,--noexecstack -MMD -c -o $@ $<

$(B)/guest/stub.elf: $(B)/guest/$(GUEST)/stub.o
	$(LD) -s -z max-page-size=4096 -Ttext-segment=0x100000 -e start -o $@ $<

$(B)/guest/root.iso: $(B)/guest/$(GUEST)/freebsd/root.o
	objcopy -O binary -j .text $< $@

$(B)/guest/probe.ko: $(GUEST)/freebsd/probe.ld $(FREEBSD_OBJS)
	$(LD) -r --gc-sections -u probe_lacks -T $^ -o $@

$(B)/guest/kernel.elf: $(GUEST)/kernel/kernel.ld $(STANDIN_OBJS)
	$(LD) --gc-sections -z max-page-size=4096 -T $^ -o $@

LIB_OBJS += $(B)/guest/parts.o
$(B)/guest/parts.o: harness/engine/qemu/parts.S \
    $(addprefix $(B)/guest/,stub.elf kernel.elf probe.ko root.iso)
	$(CC) -Wa,-I$(B)/guest -c -o $@ $<

GUEST_TIDY = $(patsubst %,$(B)/tidy/%.ok,$(wildcard $(GUEST)/*/*.c))
$(GUEST_TIDY): HOST_CFLAGS += -DGUEST -ffreestanding
lint: $(GUEST_TIDY)

-include $(patsubst %.o,%.d,$(FREEBSD_OBJS) $(STANDIN_OBJS) \
	$(call guest_objects,$(GUEST)/stub.S $(GUEST)/freebsd/root.S))
