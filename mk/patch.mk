# make patch    the built-in sampler, as a patch for FreeBSD 15.0

SCRIPTS += kernel-patches/make-patch

patch: $(B)/hwpmc-sampler.patch

$(B)/hwpmc-sampler.patch: $(call files,kernel-patches,! -name '.*')
	@mkdir -p $(@D)
	kernel-patches/make-patch > $@.new
	mv $@.new $@

.PHONY: patch
