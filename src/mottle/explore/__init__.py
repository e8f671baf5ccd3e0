"""Ways to understand a system and to find parameters."""
