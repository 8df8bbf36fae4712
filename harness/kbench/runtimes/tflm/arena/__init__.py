"""Predicts the arena that TFLM needs on a 32-bit core. See docs/guides/tflm-arena.md."""
