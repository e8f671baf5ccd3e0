"""The same equations in other tools. Each takes u and v, and returns a function of steps."""

import ctypes
import subprocess
import tempfile
from pathlib import Path

import numpy as np

FEED, KILL, DU, DV = 0.035, 0.06, 0.2, 0.1


def with_pystencils(u0, v0):
    """Fixed sizes, vectorised by the compiler at -Ofast, and no time spent on edges."""
    import pystencils as ps
    import sympy

    u, v, new_u, new_v = ps.fields(f"u, v, new_u, new_v: float32{[n + 2 for n in u0.shape]}")
    reaction = sympy.Symbol("reaction")

    def laplacian(f):
        return f[1, 0] + f[-1, 0] + f[0, 1] + f[0, -1] - 4 * f[0, 0]

    a, b = u[0, 0], v[0, 0]
    update = [
        ps.Assignment(reaction, a * b * b),
        ps.Assignment(new_u[0, 0], a + DU * laplacian(u) - reaction + FEED * (1 - a)),
        ps.Assignment(new_v[0, 0], b + DV * laplacian(v) + reaction - (FEED + KILL) * b),
    ]
    config = ps.CreateKernelConfig(default_dtype="float32")
    kernel = ps.create_kernel(update, config).compile()
    arrays = [np.pad(x, 1, "wrap") for x in (u0, v0, u0, v0)]

    def advance(steps):
        for _ in range(steps):
            kernel(u=arrays[0], v=arrays[1], new_u=arrays[2], new_v=arrays[3])
            arrays[:] = arrays[2:] + arrays[:2]

    return advance


def with_devito(u0, v0):
    """Its default optimisations, and no time spent on edges."""
    from devito import Eq, Grid, Operator, TimeFunction

    grid = Grid(shape=u0.shape, extent=tuple(n - 1 for n in u0.shape), dtype=np.float32)
    u, v = (TimeFunction(name=name, grid=grid, space_order=2) for name in "uv")
    u.data[:], v.data[:] = u0, v0
    operator = Operator(
        [
            Eq(u.forward, u + DU * u.laplace - u * v * v + FEED * (1 - u)),
            Eq(v.forward, v + DV * v.laplace + u * v * v - (FEED + KILL) * v),
        ],
        subs=grid.spacing_map,
    )
    return lambda steps: operator.apply(time_M=steps - 1)


def with_roll(u0, v0):
    """The textbook script, in float64."""
    u, v = u0.astype(float), v0.astype(float)

    def laplacian(a):
        return np.roll(a, 1, 0) + np.roll(a, -1, 0) + np.roll(a, 1, 1) + np.roll(a, -1, 1) - 4 * a

    def advance(steps):
        nonlocal u, v
        for _ in range(steps):
            reaction = u * v * v
            u, v = (
                u + DU * laplacian(u) - reaction + FEED * (1 - u),
                v + DV * laplacian(v) + reaction - (FEED + KILL) * v,
            )
        return v

    return advance


SCALAR_C = f"""
void advance(float *u, float *v, float *nu, float *nv, int n, int steps) {{
  while (steps--) {{
    for (int y = 0; y < n; y++) {{
      int row = y * n, up = (y ? y - 1 : n - 1) * n, down = (y + 1 < n ? y + 1 : 0) * n;
      for (int x = 0; x < n; x++) {{
        int l = row + (x ? x - 1 : n - 1), r = row + (x + 1 < n ? x + 1 : 0);
        float a = u[row + x], b = v[row + x], abb = a * b * b;
        nu[row + x] = a + {DU}f * (u[l] + u[r] + u[up + x] + u[down + x] - 4 * a)
                        - abb + {FEED}f * (1 - a);
        nv[row + x] = b + {DV}f * (v[l] + v[r] + v[up + x] + v[down + x] - 4 * b)
                        + abb - {FEED + KILL}f * b;
      }}
    }}
    float *t = u; u = nu; nu = t; t = v; v = nv; nv = t;
  }}
}}
"""


def with_scalar_c(u0, v0):
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "scalar.so"
        flags = ["-O2", "-fno-tree-vectorize", "-shared", "-fPIC", "-xc", "-", "-o", library]
        subprocess.run(["cc", *flags], input=SCALAR_C, text=True, check=True)
        advance = ctypes.CDLL(library).advance
    arrays = [x.copy() for x in (u0, v0, u0, v0)]
    return lambda steps: advance(*(a.ctypes for a in arrays), len(u0), steps)


def with_py_pde(u0, v0):
    """Its compiled Euler stepper, in float64, built before the clock starts."""
    import pde

    grid = pde.UnitGrid(u0.shape, periodic=True)
    state = pde.FieldCollection([pde.ScalarField(grid, u0), pde.ScalarField(grid, v0)])
    equations = pde.PDE(
        {
            "u": f"{DU} * laplace(u) - u * v**2 + {FEED} * (1 - u)",
            "v": f"{DV} * laplace(v) + u * v**2 - {FEED + KILL} * v",
        }
    )
    pde.config["backend.numba.multithreading"] = "never"
    stepper = pde.solvers.EulerSolver(equations, backend="numba").make_stepper(state, dt=1)
    return lambda steps: stepper(state, 0, steps)
