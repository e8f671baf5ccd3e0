"""Whether a neural field still changes, has come to rest, or alternates between two states."""

MOVING, AT_REST, CYCLING = 0, 1, 2
