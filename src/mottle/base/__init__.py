"""What every layer uses: errors, limits, units, and the way to declare a parameter."""
