"""Labelled maps of a system's parameters."""

from math import ceil, sqrt
from typing import TYPE_CHECKING, Any

import numpy as np

from mottle.errors import InputError
from mottle.explore.plane import PLANE, hopf, plane, saddle_node
from mottle.explore.spans import Span, varied
from mottle.explore.theory import AmariTheory
from mottle.options import Options
from mottle.pattern import run
from mottle.plan import plan
from mottle.presets import presets_of
from mottle.render.raster import paint
from mottle.request import Request, Values
from mottle.run import Progress
from mottle.system import Machine, System
from mottle.systems.amari import Amari
from mottle.systems.elementary import Elementary
from mottle.systems.gray_scott import GrayScott

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_AXES = {
    "gray-scott": PLANE,
    "amari": {"inhibition": (0.057, 0.068), "resting": (-0.46, -0.02)},
    "life": {"density": (0.05, 0.75)},
}
_LABELS = {"inhibition": "inhibition M", "resting": "resting potential h"}
_NOT_IN_THE_PLANE = (*GrayScott.inputs, "text", "edges", "show")
_PAPER, _INK, _MARK = "#faf8f2", "#26242b", "#ff6a45"
_MOST_TILES = 1024
_INCHES = 16


def atlas(
    kind: type[System],
    vary: Any,
    values: Values,
    distinct: bool,
    machine: Machine,
    progress: Progress | None = None,
) -> "Figure":
    """A poster of up to two parameters. One that is not named keeps its usual range."""
    from matplotlib.figure import Figure

    machine.require_device(kind.name, kind.devices)
    spans = varied(kind, vary, default_count=12)
    usual = {name: Span.between(*ends, 12) for name, ends in _AXES.get(kind.name, {}).items()}
    spans = usual | spans if spans.keys() <= usual.keys() else spans
    if len(spans) > 2 or not (spans or kind is Elementary):
        raise InputError("An atlas has one or two axes. Give them as in --vary NAME=LO:HI.")
    if distinct and kind is not Elementary:
        raise InputError("distinct is for elementary rules.")
    fixed = {name for name, value in values.items() if value is not None}
    if both := sorted(fixed & (spans.keys() or {"rule"})):
        raise InputError(f"{both[0]} is an axis of this atlas. Give its range with --vary.")
    values = {"seed": 1} | values
    width, height = Options(size=values.pop("size", None)).size or (
        2400,
        2400 if kind is not GrayScott else 1900,
    )
    if not 600 <= min(width, height) <= max(width, height) <= 10_000:
        raise InputError("An atlas is from 600 to 10000 pixels a side.")
    figure = Figure(
        (_INCHES, _INCHES * height / width + 1e-6),
        width / _INCHES,
        facecolor=_PAPER,
        layout="constrained",
    )
    axes = figure.subplots()
    if kind is GrayScott and spans.keys() == PLANE.keys():
        title = _draw_plane(axes, spans, values, (width, height), machine, progress)
    elif kind is Elementary and spans.keys() <= {"rule"}:
        title = _draw_rules(axes, spans, values, distinct, machine)
    else:
        title = _draw_tiles(axes, kind, spans, values, machine, progress)
    axes.set_title(title, loc="left", fontsize=26, color=_INK, pad=18, fontfamily="DejaVu Serif")
    axes.tick_params(labelsize=13, colors=_INK)
    axes.spines[:].set_visible(False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set(fontsize=17, color=_INK)
    engine: Any = figure.get_layout_engine()
    engine.set(w_pad=0.4, h_pad=0.4)
    return figure


def _draw_plane(
    axes: Any,
    spans: dict[str, Span],
    values: Values,
    size: tuple[int, int],
    machine: Machine,
    progress: Progress | None,
) -> str:
    if unused := sorted(name for name in _NOT_IN_THE_PLANE if values.get(name) is not None):
        raise InputError(f"The feed and kill plane is one run with no {unused[0]} to choose.")
    ranges = {name: span.ends for name, span in spans.items()}
    recipe = plan(
        GrayScott, Request({"size": size, "zoom": 1.6, "steps": 6000} | values, {})
    ).recipe
    assert isinstance(recipe.system, GrayScott)
    system = recipe.system.changed(dt=values.get("dt"))
    field = plane(system, ranges, recipe.grid.shape, recipe.steps, recipe.seed, machine, progress)
    picture = paint(field, size, recipe.palette, look="tones", wrap=False)
    axes.imshow(picture, extent=(*ranges["kill"], *ranges["feed"]), aspect="auto")
    feeds, kills = np.linspace(0, 0.25, 2000), np.linspace(0, 1 / 16, 2000)
    axes.plot(
        saddle_node(feeds),
        feeds,
        color="white",
        lw=1.6,
        label="saddle-node: to its left, a second uniform state",
    )
    axes.plot(
        kills,
        hopf(kills),
        color="white",
        lw=1.6,
        ls="--",
        label="Hopf: below it, that state oscillates",
    )
    places: dict[tuple[float, float], list[str]] = {}
    for name, preset in presets_of(GrayScott).items():
        if "du" not in preset.values:
            places.setdefault((preset.values["kill"], preset.values["feed"]), []).append(name)
    for place, names in places.items():
        crowded = any(
            0 < other[0] - place[0] < 0.0045 and abs(other[1] - place[1]) < 0.0016
            for other in places
        )
        axes.plot(*place, "o", color=_MARK, mec="white", ms=8)
        axes.annotate(
            ", ".join(names), place, (-9 if crowded else 9, 0), textcoords="offset points",
            ha="right" if crowded else "left", va="center", fontsize=12, color=_INK,
            bbox={"boxstyle": "round,pad=0.2", "fc": _PAPER, "ec": "none", "alpha": 0.92},
        )  # fmt: skip
    axes.set(xlim=ranges["kill"], ylim=ranges["feed"], xlabel="kill", ylabel="feed")
    axes.legend(loc="upper left", fontsize=14, facecolor=_INK, labelcolor="white", edgecolor="none")
    return "Gray-Scott: the feed and kill plane"


def _tile(kind: type[System], values: Values, machine: Machine) -> Any:
    return run(plan(kind, Request(values, {})), machine).image()


def _draw_tiles(
    axes: Any,
    kind: type[System],
    spans: dict[str, Span],
    values: Values,
    machine: Machine,
    progress: Progress | None,
) -> str:
    names, (across, *others) = list(spans), spans.values()
    rows = others[0].values if others else [None]
    if (count := len(across.values) * len(rows)) > _MOST_TILES:
        raise InputError(f"An atlas has at most {_MOST_TILES} tiles. Use `mottle sweep` for more.")
    for done in range(count):
        if progress:
            progress(done, count)
        y, x = divmod(done, len(across.values))
        chosen = dict(zip(names, (across.values[x], rows[y]), strict=False))
        picture = _tile(kind, {"size": 160} | values | chosen, machine)
        axes.imshow(picture, extent=(x - 0.47, x + 0.47, y - 0.47, y + 0.47))
    for axis, name in zip((axes.xaxis, axes.yaxis), names, strict=False):
        shown = [
            f"{value:.4g}" if isinstance(value, float) else str(value)
            for value in spans[name].values
        ]
        axis.set_ticks(range(len(shown)), shown)
        axis.set_label_text(_LABELS.get(name, name))
    axes.yaxis.set_visible(bool(others))
    if kind is Amari and names == ["inhibition", "resting"]:
        _draw_limits(axes, spans, plan(Amari, Request(values, {})).recipe.system)
    axes.set(
        xlim=(-0.5, len(across.values) - 0.5), ylim=(-0.5, len(rows) - 0.5), facecolor="#dcd8cc"
    )
    return f"{kind.__name__}: {' against '.join(_LABELS.get(name, name) for name in names)}"


def _draw_limits(axes: Any, spans: dict[str, Span], field: Any) -> None:
    (low, high), columns = spans["inhibition"].ends, len(spans["inhibition"].values) - 1
    limits = [
        AmariTheory(field.changed(resting=h)).least_inhibition() for h in spans["resting"].ends
    ]
    *ends, best = (np.array([*limits, field.balance]) - low) / (high - low) * columns
    axes.axline(
        (ends[0], 0),
        (ends[1], len(spans["resting"].values) - 1),
        color=_MARK,
        lw=4,
        label="theory: bounded to the right of this",
    )
    axes.axvline(best, color="#1596a3", lw=4, ls="--", label="estimate of the best M, K m / k")
    axes.legend(loc="lower right", fontsize=15, facecolor=_PAPER, framealpha=0.95)


def distinct_rules() -> list[int]:
    """The least of each rule's mirror image, complement, and both."""

    def variant(rule: int, mirror: bool, invert: bool) -> int:
        cases = (int(f"{case:03b}"[:: -1 if mirror else 1], 2) ^ 7 * invert for case in range(8))
        return sum((rule >> source & 1 ^ invert) << case for case, source in enumerate(cases))

    return sorted(
        {
            min(variant(rule, m, i) for m in (False, True) for i in (False, True))
            for rule in range(256)
        }
    )


def _draw_rules(
    axes: Any, spans: dict[str, Span], values: Values, distinct: bool, machine: Machine
) -> str:
    low, high = spans["rule"].ends if spans else (0, 255)
    rules = [rule for rule in (distinct_rules() if distinct else range(256)) if low <= rule <= high]
    if not rules:
        raise InputError("No rule lies in that range.")
    columns = ceil(sqrt(len(rules) * 0.76))
    for place, rule in enumerate(rules):
        y, x = divmod(place, columns)
        picture = _tile(Elementary, {"size": (81, 41)} | values | {"rule": rule}, machine)
        axes.imshow(picture, extent=(x, x + 0.94, y * 0.72 + 0.476, y * 0.72))
        axes.add_patch(_outline((x, y * 0.72), 0.94, 0.476))
        axes.text(
            x + 0.47,
            y * 0.72 + 0.51,
            str(rule),
            ha="center",
            va="top",
            fontsize=min(22, 150 / columns),
            color=_INK,
        )
    axes.set(xlim=(-0.02, columns), ylim=(ceil(len(rules) / columns) * 0.72, -0.02))
    axes.set_axis_off()
    return f"Elementary automata: {len(rules)} {'distinct ' * distinct}rules"


def _outline(corner: tuple[float, float], width: float, height: float) -> Any:
    from matplotlib.patches import Rectangle

    return Rectangle(corner, width, height, fill=False, color="#c9c4b6", lw=0.6)
