# SPDX-License-Identifier: GPL-2.0-or-later
i386_softmmu_ss.add(files(
  'breakpoint.c',
  'pmu-32bit.c',
  'pmu-amd.c',
  'pmu-count.c',
  'pmu-device.c',
  'pmu-insn.c',
  'pmu-intel.c',
  'pmu-intel-models.c',
  'pmu-topology.c',
  'pmu-uncore.c',
  'spin.c',
  'traffic.c',
  'wakeup.c',
))
