"""Compiled loops and the means to run them. They take arrays and numbers."""
