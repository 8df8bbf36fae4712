"""The portable kernels, which the preparers in ops/ call and every other set falls back on."""

from kbench.runtimes.builtin.selection import KernelSet

KERNELS = KernelSet(operators={})
