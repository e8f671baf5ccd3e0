"""Writing files, against growing them."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import mottle
from benchmarks.measure import Row, figure, race, times

PEAK = (
    "import resource, sys; from mottle.cli.app import main; main(sys.argv[1:]);"
    "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
)


def rows():
    with tempfile.TemporaryDirectory() as folder:
        for preset in ("coral", "mitosis"):
            best = {}
            for side in (2048, 4096):
                grow = partial(
                    mottle.grow, "gray-scott", preset=preset, size=side, steps=3000, seed=1
                )
                pattern = grow()
                work = {
                    suffix: partial(pattern.save, Path(folder) / f"a.{suffix}")
                    for suffix in ("svg", "stl")
                }
                best[side] = race(work | ({"grow": grow} if side == 2048 else {}), 2)
            for suffix in ("svg", "stl"):
                small, large, steps = best[2048][suffix], best[4096][suffix], best[2048]["grow"]
                yield Row(
                    f"{suffix.upper()} of `{preset}` at 2048²",
                    f"{figure(small)} s ({figure(large)} s at 4096²)",
                    f"3,000 steps on two threads, {figure(steps)} s",
                    times(steps / small),
                    "1×",
                )
        flags = f"gray-scott --size 8192 --steps 200 --maps --quiet -o {folder}/a.png".split()
        kilobytes = int(subprocess.check_output([sys.executable, "-c", PEAK, *flags]))
        yield Row(
            "8192² with `--maps`, whole process", f"{kilobytes * 1024 / 1e9:.2f} GB", target="2 GB"
        )
