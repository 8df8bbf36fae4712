// For a target with `clear_mcountinhibit`. start.S calls it as it does a constructor.

  .section .kbench_last, "ax"
  .balign 4
  .type ClearMcountinhibit, @function
ClearMcountinhibit:
  csrw mcountinhibit, zero
  ret
  .size ClearMcountinhibit, . - ClearMcountinhibit

  .section .init_array, "aw"
  .balign 4
  .word ClearMcountinhibit
