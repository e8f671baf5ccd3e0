"""What a field that may come to rest is doing."""

MOVING, AT_REST, CYCLING = 0, 1, 2
