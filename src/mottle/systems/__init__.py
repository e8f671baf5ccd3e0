"""A folder for each system. Each has a `FAMILY`, through which the rest of Mottle finds it."""
