"""The tflm runtime: the real interpreter, from a library that the user supplies."""
