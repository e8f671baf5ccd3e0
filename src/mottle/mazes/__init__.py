"""From a neural field to a verified puzzle. Lengths are in cells unless said otherwise."""
