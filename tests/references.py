"""Slow, readable forms of every kernel."""

import numpy as np
from scipy.ndimage import gaussian_filter


def laplacian(a, edges, stencil):
    p = np.pad(a, 1, mode="wrap" if edges == "wrap" else "edge")
    sides = p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:]
    corners = p[:-2, :-2] + p[:-2, 2:] + p[2:, :-2] + p[2:, 2:]
    return sides - 4 * a if stencil == 5 else (4 * sides + corners - 20 * a) / 6


def anisotropic_part(a, edges, tilt):
    """cos 2θ (a_xx - a_yy) + sin 2θ 2 a_xy, with y up."""
    p = np.pad(a, 1, mode="wrap" if edges == "wrap" else "edge")
    straight = p[1:-1, :-2] + p[1:-1, 2:] - p[:-2, 1:-1] - p[2:, 1:-1]
    return tilt[0] * straight + tilt[1] * (p[:-2, 2:] + p[2:, :-2] - p[:-2, :-2] - p[2:, 2:]) / 2


def gray_scott(s, u, v, steps, inside=True, tilt=(0, 0)):
    u, v = u.astype(float), v.astype(float)
    for _ in range(steps):
        du = s.du / s.dx**2 * laplacian(u, s.edges, s.stencil) - u * v * v + s.feed * (1 - u)
        dv = s.dv / s.dx**2 * laplacian(v, s.edges, s.stencil) + u * v * v - (s.feed + s.kill) * v
        dv += s.dv / s.dx**2 * anisotropic_part(v, s.edges, tilt)
        u, v = u + s.dt * du, (v + s.dt * dv) * inside
        if s.clip:
            u, v = u.clip(0, 1), v.clip(0, 1)
    return u, v


def peak_wavelength(picture):
    """From the power-weighted mean frequency round the spectrum's peak."""
    power = np.abs(np.fft.fft2(picture - picture.mean())) ** 2
    radius = np.hypot(*np.meshgrid(*map(np.fft.fftfreq, picture.shape), indexing="ij"))
    near = np.abs(radius / radius.flat[power.argmax()] - 1) < 0.4
    return 1 / np.average(radius[near], weights=power[near])


def amari_step(s, walls, stimulus, inside=True):
    def spread(strength, decay):
        mode = "wrap" if s.edges == "wrap" else "constant"
        return (
            strength * np.pi / decay * gaussian_filter(1.0 * walls, (2 * decay) ** -0.5, mode=mode)
        )

    coupling = spread(s.excitation, s.excitation_decay) - spread(s.inhibition, s.inhibition_decay)
    return (s.resting + coupling + stimulus > 0) & inside


def amari_at_rest(s, walls, stimulus, inside=True):
    steps = 0
    while not np.array_equal(after := amari_step(s, walls, stimulus, inside), walls):
        walls, steps = after, steps + 1
    return walls, steps


def elementary(rule, row, steps, edges):
    rows = [list(row)]
    for _ in range(steps):
        last = rows[-1]
        padded = [last[-1], *last, last[0]] if edges == "wrap" else [0, *last, 0]
        rows.append(
            [
                rule >> (4 * a + 2 * b + c) & 1
                for a, b, c in zip(padded, padded[1:], padded[2:], strict=False)
            ]
        )
    return rows


def life(cells, birth, survival, states, steps, edges):
    cells = cells.astype(int)
    for _ in range(steps):
        alive = cells == 1
        beyond = {"mode": "wrap"} if edges == "wrap" else {"constant_values": edges == "live"}
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(alive, 1, **beyond), (3, 3))
        around = windows.sum(axis=(2, 3)) - alive
        lives = (cells == 0) & np.isin(around, birth) | alive & np.isin(around, survival)
        cells = np.where(lives, 1, np.where(cells > 0, (cells + 1) % states, 0))
    return cells
