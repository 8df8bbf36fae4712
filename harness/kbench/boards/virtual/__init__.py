"""A board in Renode, behind a serial port."""
