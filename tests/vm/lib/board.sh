# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash disable=SC2154 # run sets the variables
#
# What differs between QEMU's targets.  Each function adds to the arrays $qemu,
# QEMU's command, and $arguments, the kernel's.

host_tsc_khz() {
	local program

	program=${cache:?}/tsc_khz-$(digest "${vm:?}/tsc_khz.c")
	if [[ ! -e $program ]]; then
		cc -o "$program.$$" "$vm/tsc_khz.c"
		mv "$program.$$" "$program"
	fi
	"$program"
}

board_x86_64() {
	# On a busy host, Linux's own measurement can be 30 times too low.
	[[ ${icount-} ]] || arguments+=("tsc_early_khz=$(host_tsc_khz)")
	qemu+=(-machine pc -cpu "$cpu,check=off"
		-L "$boot_dir/usr/share/seabios")
	[[ $pmu == none ]] || qemu+=(-device "x86-pmu,model=$pmu$pmu_options")
	arguments+=(console=ttyS0 "nmi_watchdog=$watchdog" msr.allow_writes=on
		# A busy host makes these checks of the clocks fail.
		no_timer_check tsc=reliable)
	# Linux stops the other CPUs at power-off without telling its scheduler, which
	# warns if it then moves a real-time thread to one. This leaves them running.
	arguments+=(reboot=force)
	# Linux 6.12 warns as it starts a second CPU that has the F00F bug.
	[[ $pmu != p5 ]] || arguments+=(nr_cpus=1)
}

board_aarch64() {
	local board=virt,gic-version=3

	# QEMU's GICv3 cannot wake a CPU that has powered down.
	[[ $pmu != big-little ]] || board=virt,gic-version=2,big-little=on
	[[ $arch != armhf ]] || board+=,highmem=off
	qemu+=(-machine "$board" -cpu "$cpu")
	arguments+=(console=ttyAMA0 "nmi_watchdog=$watchdog")
}

# QEMU's small firmware boots at once, and no Spectre cure can be emulated.
board_ppc64() {
	local board=pseries,x-vof=on,ic-mode=xics

	board+=,cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken
	qemu+=(-machine "$board,cap-ccf-assist=off" -cpu "$cpu"
		# Any variable makes QEMU format the NVRAM, or Linux would warn.
		-prom-env lab=yes)
	arguments+=(console=hvc0 "nmi_watchdog=$watchdog")
}
