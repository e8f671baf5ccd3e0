"""What users bring to a run: named shapes, pictures, lettering and arrays."""

from mottle.inputs.grid import MASK, Arrays, Grid, Input, Value

__all__ = ["MASK", "Arrays", "Grid", "Input", "Value"]
