"""What every layer uses: errors, limits, and values that are declared once."""
