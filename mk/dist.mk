# make install  the program and its manual, under $(DESTDIR)$(PREFIX)
# make dist     the sources of the last commit, as a tarball in $(B)
# make deb      a Debian package, likewise

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*define PMCSIM_VERSION "\(.*\)"/\1/p' \
	harness/report/report.h)
ROOT = $(DESTDIR)$(PREFIX)
STAGE = $(abspath $(B))/deb

SCRIPTS += ci/gate-change

# Profiles, scenarios and the stand-in are built into the program.
install: $(B)/pmcsim
	install -D $(B)/pmcsim "$(ROOT)/bin/pmcsim"
	install -D -m 644 docs/pmcsim.1 "$(ROOT)/share/man/man1/pmcsim.1"
	install -D -t "$(ROOT)/share/pmcsim" ci/gate-change
	install -m 644 ci/gate-github.yml "$(ROOT)/share/pmcsim"
	install -D -m 644 -t "$(ROOT)/share/doc/pmcsim/docs" docs/*.md docs/*.png
	install -m 644 README.md "$(ROOT)/share/doc/pmcsim"
	install -m 644 LICENSE "$(ROOT)/share/doc/pmcsim/copyright"

uninstall:
	rm -rf "$(ROOT)/bin/pmcsim" "$(ROOT)/share/man/man1/pmcsim.1" \
	    "$(ROOT)/share/pmcsim" "$(ROOT)/share/doc/pmcsim"

dist:
	@mkdir -p $(B)
	git archive --prefix=pmcsim-$(VERSION)/ \
	    -o $(B)/pmcsim-$(VERSION).tar.gz HEAD

# dpkg-shlibdeps and dpkg-gencontrol expect to stand in a source package.
deb: $(B)/pmcsim
	rm -rf $(STAGE)
	install -D -m 644 mk/deb.control $(STAGE)/debian/control
	install -d $(STAGE)/root/DEBIAN
	$(MAKE) -o $(B)/pmcsim install DESTDIR=$(STAGE)/root PREFIX=/usr
	strip $(STAGE)/root/usr/bin/pmcsim
	gzip -9n $(STAGE)/root/usr/share/man/man1/pmcsim.1
	cd $(STAGE) && \
	    printf 'pmcsim (%s) unstable; urgency=low\n\n  * Built from source.\n\n -- %s  %s\n' \
		$(VERSION) "$$(sed -n 's/^Maintainer: //p' debian/control)" \
		"$$(date -R)" >debian/changelog && \
	    dpkg-shlibdeps root/usr/bin/pmcsim && dpkg-gencontrol -Proot && \
	    dpkg-deb --root-owner-group --build root ..

.PHONY: deb dist install uninstall
