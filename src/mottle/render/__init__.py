"""Colour: from a field of values to a picture."""
