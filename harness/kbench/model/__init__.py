"""The read stage: a `.tflite` file as plain data."""
