# SPDX-License-Identifier: BSD-2-Clause
# Builds the Debian packages in a copy of the tree. The changelog is made here,
# so that dkms.conf remains the one source of the version.

DEB_OUT := $(BUILD)/deb
DEB_TREE := $(DEB_OUT)/hwpmc-$(VERSION)
DEB_SOURCES := CHANGELOG.md LICENSE Makefile README.md debian dkms.conf docs include kmod \
	libpmc tests tools

.PHONY: deb
deb:
	$(Q)command -v dpkg-checkbuilddeps >/dev/null && dpkg-checkbuilddeps || \
		{ echo "Run: sudo apt-get build-dep ./" >&2; exit 1; }
	$(Q)rm -rf $(DEB_OUT) && mkdir -p $(DEB_TREE)
	$(Q)cp -R $(DEB_SOURCES) $(DEB_TREE)
	$(Q)printf '%s\n\n  * %s\n\n -- %s  %s\n' \
		'hwpmc ($(VERSION)) unstable; urgency=medium' \
		'Release $(VERSION).' \
		"$$(sed -n 's/^Maintainer: //p' debian/control)" \
		"$$(git log -1 --format=%cD 2>/dev/null || date -R -r dkms.conf)" \
		>$(DEB_TREE)/debian/changelog
	$(Q)cd $(DEB_TREE) && env -u BUILD -u DESTDIR -u MAKEFLAGS -u MAKELEVEL \
		dpkg-buildpackage --build=binary --no-sign --no-pre-clean
	$(Q)rm -rf $(DEB_TREE)
	@echo "Install them with: sudo apt-get install $(abspath $(DEB_OUT))/*.deb"
