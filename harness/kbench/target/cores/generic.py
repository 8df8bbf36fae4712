"""Any core with the target's ISA."""

from kbench.target.cores.traits import Core

CORE = Core(may_round_mtvec=True, may_have_mcountinhibit=True)
