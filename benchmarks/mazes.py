"""A thousand mazes, each judged from its picture. It takes about ten minutes on two cores."""

import mottle
from benchmarks.measure import Row
from mottle.compute.threads import all_cores
from mottle.compute.workers import distribute
from tests.maze_checker import check_maze

CASES = [
    {"mask": "square", "size": 1000},
    {"mask": "disc", "size": 1000},
    {"mask": "ring", "size": 600},
    {"mask": "heart", "size": (600, 500)},
    {"mask": "star", "size": 700},
    {"mask": "hexagon", "size": (500, 700)},
    {"text": "MAZE", "size": (1200, 400)},
    {"text": "i", "size": (300, 700)},
    {"size": (900, 300)},
    {"size": (300, 500), "loops": 3},
]


def judge(seed):
    maze = mottle.maze(seed=seed, **CASES[seed % len(CASES)])
    try:
        check_maze(maze)
    except AssertionError as flaw:
        print(f"Seed {seed}: {flaw}")
        return None
    return maze.summary() | {"regrown": maze.puzzles[0].attempt > 0}


def span(results, key):
    return f"{min(r[key] for r in results):.3g} to {max(r[key] for r in results):.3g}"


def rows():
    passed = [result for result in distribute(judge, range(1000), all_cores()) if result]
    regrown = sum(result["regrown"] for result in passed)
    yield Row(
        "Pass the picture checker", f"{len(passed):,} of 1,000 ({regrown} regrown)", target="all"
    )
    narrowest = min(result["narrowest"] / result["corridor"] for result in passed)
    yield Row("Narrowest passage", f"{narrowest:.2f} corridors", target="0.5")
    for case, target in ((0, "2; 60"), (1, "1.8; 60")):
        some = [result for result in passed if result["seed"] % len(CASES) == case]
        both = f"{span(some, 'solution_ratio')}; {span(some, 'junctions')}"
        yield Row(f"{CASES[case]['mask']} at 1000: solution ratio; junctions", both, target=target)
    for level in ("easy", "medium", "hard"):
        some = [mottle.maze(difficulty=level, seed=seed).summary() for seed in range(10)]
        yield Row(
            f"{level}, ten seeds: the same",
            f"{span(some, 'solution_ratio')}; {span(some, 'junctions')}",
        )
