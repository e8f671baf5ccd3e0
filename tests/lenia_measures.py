"""How a lone Lenia creature behaves once it has settled."""

import numpy as np


def mass_and_speed(simulation):
    """The mean mass, and the cells moved a step, over steps 200 to 1200 on a square grid."""
    masses, angles = [], []
    for step in range(200, 1201, 5):
        simulation.seek(step)
        cells = simulation.state["cells"].astype(float)
        circle = np.exp(2j * np.pi * np.arange(len(cells)) / len(cells))
        masses.append(cells.sum())
        angles.append(np.angle([cells.sum(axis) @ circle for axis in (0, 1)]))
    path = np.unwrap(angles, axis=0) * len(cells) / (2 * np.pi)
    return np.mean(masses), np.hypot(*(path[-1] - path[0])) / 1000
