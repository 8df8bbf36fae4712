"""The parse stage: console text becomes a measurement."""
