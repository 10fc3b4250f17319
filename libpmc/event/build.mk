# SPDX-License-Identifier: BSD-2-Clause
# Event names, and the tables that are compiled from a Linux source tree.

LIBPMC_SRCS += $(wildcard $(addprefix libpmc/event/,*.c cpu/*.c spec/*.c \
	sources/*.c sources/builtin/*.c encode/*.c))
LIBPMC_LIBS += -ldl

# A source tree or a tar archive of one; empty to build without the tables.
ifeq ($(origin LINUX_SRC),undefined)
LINUX_SRC := $(shell printf '%s\n' $(wildcard /usr/src/linux-source-*.tar.xz) | \
	sort -V | tail -n 1)
endif
HOSTCC ?= cc
HOST_PKG_CONFIG ?= pkg-config

EVENT_TABLE_FILE := hwpmc/events
EVENT_TABLES := $(BUILD)/share/$(EVENT_TABLE_FILE)
EVENT_BUILD := $(BUILD)/obj/libpmc/event
EVENT_COMPILER := $(EVENT_BUILD)/compile-events

# Each of these files changes when the variable that it is named for does.
$(EVENT_BUILD)/%.value: event-force
	$(Q)mkdir -p $(@D)
	$(Q)echo '$($*)' | cmp -s - $@ || echo '$($*)' >$@

$(EVENT_BUILD)/sources/table_file.o: $(EVENT_BUILD)/DATADIR.value
$(EVENT_BUILD)/sources/table_file.o: OBJ_FLAGS += -DPMC_DATADIR='"$(DATADIR)"' \
	-DPMC_TABLE_FILE='"$(EVENT_TABLE_FILE)"'

$(EVENT_COMPILER): $(wildcard libpmc/event/compile/*.[ch]) \
		$(addprefix libpmc/event/,name.c name.h sources/table_format.h)
	$(call say,HOSTCC,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(HOSTCC) $(PMC_CPPFLAGS) $(PMC_CFLAGS) -O2 -g -o $@ \
		$(filter %.c,$^) $$($(HOST_PKG_CONFIG) --cflags --libs json-c)

# Renamed into place, because running programs have the old file mapped. The
# link shows the tests which files it was made from.
$(EVENT_TABLES): $(EVENT_COMPILER) $(LINUX_SRC) $(EVENT_BUILD)/LINUX_SRC.value
	$(call say,EVENTS,$@)
	$(Q)mkdir -p $(@D)
	$(Q)folder=$$(libpmc/event/find-tables '$(LINUX_SRC)') && \
		ln -sfn "$$(realpath -m "$$folder")" $(EVENT_BUILD)/pmu-events
	$(Q)$(EVENT_COMPILER) $(EVENT_BUILD)/pmu-events $@.new
	$(Q)mv $@.new $@

.PHONY: event-force event-tables install-event-tables uninstall-event-tables
ifeq ($(LINUX_SRC),)
event-tables:
	$(Q)rm -f $(EVENT_TABLES)
	@echo 'No Linux source, so no event tables: portable names and raw' \
		"events will work, but most of a recent CPU's own names will not." \
		'Install linux-source, or set LINUX_SRC.' >&2

install-event-tables: event-tables
else
event-tables: $(EVENT_TABLES)

install-event-tables: event-tables
	$(Q)install -Dm644 $(EVENT_TABLES) \
		'$(DESTDIR)$(DATADIR)/$(EVENT_TABLE_FILE)'
endif

uninstall-event-tables:
	$(Q)rm -rf '$(DESTDIR)$(DATADIR)/$(dir $(EVENT_TABLE_FILE))'

libpmc: event-tables
INSTALLS += install-event-tables
UNINSTALLS += uninstall-event-tables
