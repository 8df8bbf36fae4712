"""The grammar of a log and its parser: console text becomes a readout."""
