"""A night and a morning on an emulator of AWS, with the real package and the real deploy."""
