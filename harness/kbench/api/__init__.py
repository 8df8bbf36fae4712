"""The Python API: whatever needs several stages. The commands only call this."""
