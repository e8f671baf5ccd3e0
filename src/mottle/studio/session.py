"""One person's work in the studio, as answers to messages.

The page asks for each frame, so a slow or hidden page is simply sent fewer.
"""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

from mottle import api, export
from mottle.brush import Stroke
from mottle.errors import InputError, MottleError, RunError, brief, unknown
from mottle.explore.plane import PLANE, plane_picture
from mottle.export.formats import FORMATS
from mottle.inputs.gather import TEXT, Reading, gather
from mottle.inputs.privacy import matches
from mottle.limits import MAX_UPLOAD_BYTES
from mottle.mazes.recipe import MazeJob
from mottle.presets import preset_named, presets_of
from mottle.render.palette import colours
from mottle.request import Request, Values, only
from mottle.run import Run
from mottle.studio import describe
from mottle.studio.live import Live, require_small
from mottle.system import Machine, System, savable, system_named

if TYPE_CHECKING:
    from mottle.mazes.maze import Maze

Reply = tuple[dict[str, Any], bytes]

_OPENING: dict[str, Values] = {
    "gray-scott": {"preset": "coral", "size": 1024, "zoom": 3},
    "amari": {"preset": "labyrinth", "size": 1024, "zoom": 2},
    "ifs": {"preset": "fern", "size": 640, "zoom": 1},
    "elementary": {"preset": "rule-30", "size": 1024, "zoom": 4},
    "life": {"preset": "soup", "size": 1024, "zoom": 8},
}
_PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".tif", ".tiff", ".bmp", ".avif", ".svg")
_REPORT_EVERY = 10


class Session:
    """Each `on_` method is a message that the page may send."""

    live: Live

    def __init__(self, machine: Machine, source: object = None, **options: Any) -> None:
        self.machine, self.frames, self.saved = machine, 0, 0
        self.puzzle: Maze | None = None
        self.entries: tuple[list[str], bytes] = [], b""
        self.on_system("gray-scott")
        if source is not None or options:
            source = system_named("gray-scott")() if source is None else source
            self._open(*api.open_source(source, options), replay=not isinstance(source, System))

    def forked(self) -> "Session":
        """An independent copy, for a second tab."""
        twin, run = copy(self), self.live.run
        twin.live = copy(self.live)
        state = {name: array.copy() for name, array in savable(run.state).items()}
        twin.live.run = Run(run.so_far(), state, run.done)
        twin.live.run.future = run.future.copy()
        return twin

    def answer(self, message: Any, blob: bytes = b"") -> Reply:
        """The reply to a message. Whatever goes wrong, the pattern carries on."""
        try:
            fields = dict(message)
            handler: Callable[..., Reply] = getattr(self, f"on_{fields.pop('type')}")
            return handler(**fields, **({"blob": blob} if blob else {}))
        except MottleError as error:
            return {"error": str(error)}, b""
        except (TypeError, ValueError, LookupError, AttributeError, OverflowError):
            return {"error": f"The studio cannot follow the message {brief(message)}."}, b""

    def on_hello(self) -> Reply:
        return describe.catalogue(list(_OPENING)) | self.on_scene()[0], b""

    def on_scene(self) -> Reply:
        """All that the controls show."""
        live, recipe = self.live, self.live.run.recipe
        size = recipe.size
        scene = {
            "system": live.system.name,
            "preset": live.asked.get("preset"),
            "parameters": live.system.model_dump(),
            "inputs": {
                name: value if isinstance(value, str) else "picture"
                for name, value in recipe.inputs.items()
            },
            "size": size,
            "zoom": recipe.zoom,
            "seed": str(recipe.seed),
            "palette": recipe.palette,
            "colours": colours(recipe.palette).ravel().tolist(),
            "entries": self.entries[0],
            "puzzle": self.puzzle and self.puzzle.summary(),
            **describe.insight(live.system),
        }
        if hasattr(live.system, "camera"):
            scene["camera"] = live.system.camera(size[::-1]).tolist()
        return {"scene": scene}, b""

    def on_frame(self, steps: int = 0, past_rest: bool = False) -> Reply:
        """Step, and send the picture as one or two planes of bytes."""
        live, notice = self.live, None
        catching_up = live.run.done < live.catch_up
        steps = max(0, int(steps))
        if live.rests_at is not None and not past_rest:
            steps = min(steps, max(0, live.rests_at - live.run.done))
        try:
            device = (
                self.machine
                if self.machine.device in live.system.devices
                else self.machine.changed(device="cpu")
            )
            live.advance(steps, device)
            self.frames += 1
            if self.frames % _REPORT_EVERY == 0 or not steps:
                notice = live.system.report(live.run.state).note
        except RunError as error:
            self.live, notice = (live := live.restarted({})), f"{error} It has started again."
        planes, view = live.planes()
        frame = {"step": live.run.done, "shape": planes[0].shape, "view": view, "notice": notice}
        frame |= {
            "catching_up": live.run.done < live.catch_up,
            "arrived": catching_up and live.run.done >= live.catch_up,
        }
        frame["resting"] = live.rests_at is not None and live.run.done >= live.rests_at
        return frame, b"".join(plane.tobytes() for plane in planes)

    def on_system(self, name: str) -> Reply:
        kind = system_named(name)
        return self._show(Live(kind, _OPENING.get(kind.name, {})), entries=([], b""))

    def on_preset(self, name: str) -> Reply:
        kind = type(self.live.system)
        kept = only(self.live.asked, ("size", "zoom", "seed", "mask", "text", "guide"))
        preset_named(kind, name)
        return self._show(Live(kind, kept | {"preset": name}), entries=([], b""))

    def on_change(self, values: Values) -> Reply:
        return self._show(self.live.changed(dict(values)))

    def on_restart(self, new_seed: bool = False) -> Reply:
        return self._show(self.live.restarted({"seed": None} if new_seed else {}))

    def on_stroke(self, **stroke: Any) -> Reply:
        self.live.paint(Stroke(**stroke))
        return {}, b""

    def _show(self, live: Live, entries: tuple[list[str], bytes] | None = None) -> Reply:
        self.live, self.puzzle, self.entries = live, None, entries or self.entries
        return self.on_scene()

    def on_thumbnail(self, system: str, preset: str) -> Reply:
        if preset not in presets_of(system_named(system)):
            raise unknown("preset", preset, presets_of(system_named(system)))
        return {}, describe.thumbnail(system, preset)

    def on_plane(self) -> Reply:
        return {"ranges": PLANE}, plane_picture()

    def on_jumps(self) -> Reply:
        return {"jumps": describe.jumps(self.live.system, self.live.run.recipe.seed)}, b""

    def on_code(self, language: str) -> Reply:
        recipe = self.puzzle.recipe if self.puzzle else self.live.recipe
        text, needs_file = describe.as_code(recipe, language)
        return {"text": text}, recipe.text.encode() if needs_file else b""

    def on_puzzle(self, difficulty: str | None = None, solved: bool = False) -> Reply:
        """Make a maze in the field's mask if a difficulty is given, and send its picture."""
        if difficulty:
            recipe = self.live.run.recipe
            values = {
                "difficulty": difficulty,
                "size": recipe.size,
                "mask": recipe.inputs.get("mask"),
                "markers": True,
            }
            self._open(api.kind_named("maze"), Request({}, values))
        if not self.puzzle:
            raise InputError("There is no puzzle yet.")
        if solved != self.puzzle.recipe.design.solved:
            self.puzzle = self.puzzle.with_solution(bool(solved))
        return self.on_scene()[0], export.as_png(self.puzzle)

    def on_field(self) -> Reply:
        """Leave the puzzle."""
        return self._show(self.live)

    def on_export(self, suffix: str, finish: Values = {}) -> Reply:  # noqa: B006
        """The file, or a zip of them, under the next number."""
        if suffix not in FORMATS:
            raise unknown("format", suffix, FORMATS)
        if int(finish.get("frames") or 0) > 1000:
            raise InputError(
                "The studio exports at most 1000 frames. Use the command line for more."
            )
        stem = f"mottle-{self.saved + 1:03}"
        with _scratch() as folder:
            (self.puzzle or self.live.pattern()).save(
                folder / f"{stem}{suffix}", **only(finish, (*FORMATS[suffix].uses, "frames", "fps"))
            )
            self.saved += 1
            written = sorted(folder.iterdir())
            if len(written) == 1:
                return {"name": written[0].name}, written[0].read_bytes()
            with ZipFile(bundle := io.BytesIO(), "w") as archive:
                for path in written:
                    archive.write(path, path.name)
            return {"name": f"{stem}.zip"}, bundle.getvalue()

    def on_open(
        self, suffix: str, role: str = "open", blob: bytes = b"", entry: str | None = None
    ) -> Reply:
        """A dropped file: a recipe, a pattern file, or a picture for one of the inputs."""
        if len(blob) > MAX_UPLOAD_BYTES:
            raise InputError(f"The studio opens files of up to {MAX_UPLOAD_BYTES // 10**6} MB.")
        known = {*FORMATS, *_PICTURES, ".cells", ".lif"}
        if suffix not in known:
            raise unknown(
                "kind of file", suffix, (), "Drop a picture, a pattern file or a Mottle output."
            )
        inputs = type(self.live.system).inputs
        with _scratch() as folder:
            (path := folder / f"dropped{suffix}").write_bytes(blob)
            if role not in inputs or suffix in (".rle", ".cells", ".ifs", ".toml"):
                try:
                    return self._open_file(path, entry)
                except InputError as error:
                    role = next((name for name in ("mask", "start") if name in inputs), "")
                    if not (role and suffix in _PICTURES and "has no recipe" in str(error)):
                        raise
            return self.on_change({role: gather(role, path, inputs[role], Reading())})

    def on_entry(self, name: str) -> Reply:
        """Another entry of the .ifs file that is open."""
        return self.on_open(".ifs", blob=self.entries[1], entry=str(name))

    def _open_file(self, path: Path, entry: str | None) -> Reply:
        names = system_named("ifs").entries(path) if path.suffix == ".ifs" else []
        if len(names) > 1:  # Offer the list even if this entry turns out to be damaged.
            self.entries = names, path.read_bytes()
        kind, request = api.open_source(
            path, {"entry": entry or names[0]} if len(names) > 1 else {}
        )
        self._open(kind, request, replay="steps" in request.stored)
        return self.on_scene()

    def _open(self, kind: api.Kind, request: Request, replay: bool = False) -> None:
        if issubclass(kind, System):
            flags = only(request.given, request.given.keys() - Reading.model_fields.keys())
            if "text" in flags and "mask" not in flags:
                flags["mask"] = f"{TEXT}{flags.pop('text')}"
            reading = Reading(**only(request.given, Reading.model_fields))
            files = self._photos_for(request) | {
                name: gather(name, flags[name], one, reading)
                for name, one in kind.inputs.items()
                if name in flags
            }
            opening = {} if request.stored else only(_OPENING.get(kind.name, {}), ("size", "zoom"))
            self.live, self.puzzle = (
                Live(kind, opening | request.stored | flags | files, replay),
                None,
            )
            return
        job = api.prepare(kind, request)
        assert isinstance(job, MazeJob)
        require_small(job.recipe.size, job.recipe.zoom)
        if job.recipe.design.count > 1:
            raise InputError("The studio shows one maze, not a book. Use `mottle run`.")
        made: Any = api.carry_out(job, Machine(threads=1))
        if self.live.system.name != "amari":
            self.on_system("amari")
        self.puzzle = made

    def _photos_for(self, request: Request) -> Values:
        """The photos that a shared file left out, from among those that are open."""
        found: Values = {}
        for name in request.fingerprints.keys() - request.given.keys():
            found[name] = self.live.asked.get(name)
            if not (
                isinstance(found[name], dict) and matches(found[name], request.fingerprints[name])
            ):
                raise InputError(
                    f"This file holds only a fingerprint of its {name}. "
                    f"In the studio, drop that picture as the {name} first, and then this file."
                )
        return found


@contextmanager
def _scratch() -> Iterator[Path]:
    """A folder of the server's own choosing, whose path errors do not give away."""
    with TemporaryDirectory() as folder:
        try:
            yield Path(folder)
        except MottleError as error:
            raise type(error)(str(error).replace(str(Path(folder) / "_")[:-1], "")) from None
