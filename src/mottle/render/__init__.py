"""Colour and light: from a field of values to a picture."""
