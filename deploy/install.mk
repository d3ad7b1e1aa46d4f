# Installing and packaging.
#
#   make install      the daemon, its manual and unit, and libengram; takes PREFIX and DESTDIR
#   make uninstall    removes those files, and never a database
#   make deb          build/engram_VERSION_ARCH.deb, which holds the same; needs dpkg-dev

PREFIX ?= /usr/local
UNIT_FOLDER ?= $(PREFIX)/lib/systemd/system
INSTALLED = $(DESTDIR)$(PREFIX)
DEB_ROOT := $(abspath $(BUILD)/debian/engram)

# $(call install_template,TEMPLATE,TARGET)
install_template = sed -e 's|@PREFIX@|$(PREFIX)|g' -e 's|@VERSION@|$(VERSION)|g' \
                       -e 's|@LIBS@|$(CORE_LIBS)|g' $(1) | install -D -m 644 /dev/stdin "$(2)"

.PHONY: install uninstall deb

install: $(BUILD)/engramd $(BUILD)/libengram.a
	install -D -t "$(INSTALLED)/bin" $(BUILD)/engramd
	install -D -m 644 -t "$(INSTALLED)/lib" $(BUILD)/libengram.a
	install -D -m 644 -t "$(INSTALLED)/include/engram" core/include/engram/*.h
	install -D -m 644 -t "$(INSTALLED)/share/doc/engram/examples" examples/library/*.c
	$(call install_template,deploy/engram.pc.in,$(INSTALLED)/lib/pkgconfig/engram.pc)
	$(call install_template,deploy/engramd.1.in,$(INSTALLED)/share/man/man1/engramd.1)
	$(call install_template,deploy/engramd.service.in,$(DESTDIR)$(UNIT_FOLDER)/engramd.service)

uninstall:
	rm -f "$(INSTALLED)/bin/engramd" "$(INSTALLED)/lib/libengram.a" \
	    "$(INSTALLED)/lib/pkgconfig/engram.pc" "$(INSTALLED)/share/man/man1/engramd.1" \
	    "$(DESTDIR)$(UNIT_FOLDER)/engramd.service"
	rm -rf "$(INSTALLED)/include/engram" "$(INSTALLED)/share/doc/engram"

deb: $(BUILD)/engramd $(BUILD)/libengram.a
	rm -rf "$(DEB_ROOT)"
	$(MAKE) --no-print-directory install DESTDIR="$(DEB_ROOT)" PREFIX=/usr \
	    UNIT_FOLDER=/lib/systemd/system
	sh deploy/debian/pack.sh $(VERSION) $(BUILD)
