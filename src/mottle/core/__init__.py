"""From a request to a recipe, through a simulation, to a pattern. It knows no one system."""
