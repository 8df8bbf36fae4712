"""Predicts the arena that TFLM needs on a 32-bit core. docs/tflm-arena.md gives the method."""
