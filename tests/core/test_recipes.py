import tomllib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mottle import GrayScott, grow
from mottle.formats.typesetting.fonts import bundled_fonts

SMALL = "gray-scott --size 90x70 --seed 5"


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


@pytest.mark.parametrize("carrier", ["a.png", "a.toml", "a.npz"])
def test_a_recipe_regrows_the_pixels_without_its_inputs(cli, carrier):
    Image.radial_gradient("L").save("logo.png")
    cli(
        "gray-scott --preset coral --mask logo.png --start text:Hi --size 201x150 --zoom 1.5 "
        "--steps 400 -o a.png -o a.toml -o a.npz"
    )
    Path("logo.png").unlink()
    cli(f"run {carrier} -o b.png")
    assert np.array_equal(pixels("a.png"), pixels("b.png"))
    assert "logo" not in Path("a.toml").read_text()
    assert cli(f"run {carrier} --size 300x100")["grid"] == [200, 67]


def test_an_array_start_travels_in_the_recipe(cli):
    cli(f"{SMALL} --steps 150 -o half.npz")
    cli(f"{SMALL} --steps 250 -o whole.npy")
    cli("gray-scott --start half.npz --steps 100 -o a.png")
    Path("half.npz").unlink()
    cli("run a.png -o b.npy")
    assert np.array_equal(np.load("b.npy"), np.load("whole.npy"))


def test_going_on_with_new_parameters_is_recorded(cli):
    cli(f"{SMALL} --steps 100 -o a.npz")
    assert cli("run a.npz --steps 60 --feed 0.05 -o b.toml -o b.npy")["steps"] == 160
    cli("run b.toml -o c.npy")
    by_hand = grow(GrayScott(feed=0.05), start="a.npz", steps=60).array
    assert np.array_equal(np.load("b.npy"), by_hand)
    assert np.array_equal(np.load("c.npy"), by_hand)
    assert "keeps its grid" in cli.fails("run a.npz --steps 5 --size 30")


def test_defaults_then_preset_then_recipe_then_flags():
    Path("r.toml").write_text('system = "gray-scott"\npreset = "turing"\nkill = 0.061\ndu = 0.12')
    system = grow("r.toml", du=0.11, size=32, steps=0).system
    assert (system.stencil, system.feed, system.kill, system.du) == (5, 0.04, 0.061, 0.11)


def test_values_are_validated_only_once_merged():
    assert grow("gray-scott", preset="turing", dt=2, size=32, steps=0).system.dt == 2


def test_a_recipe_typed_on_windows():
    text = '\ufeff# mine\r\n\r\nSystem = "Gray-Scott"\r\nEDGES = "Reflect"\r\nsize = "40 X 30"\r\n'
    Path("R.TOML").write_bytes(text.encode())
    pattern = grow("R.TOML", steps=0)
    assert (pattern.system.edges, pattern.array.shape) == ("reflect", (30, 40))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fead = 0.03", "Did you mean 'feed'"),
        ("format_version = 3", "Upgrade"),
        ("feed = nan", "finite"),
        ("feed = true", "cannot be true"),
        ("feed = 0,03", "line 2"),
        ("feed = 0.03\nFeed = 0.04", "twice"),
        ('mask = "logo.png"', "cannot name a file"),
        ('text = "A"\nfont = "a.ttf"', "cannot name a file"),
        ('start = "blob"', "Did you mean 'blobs'"),
        ("[parameters]\nfeed = 0.03", "no table"),
        ('[mask.picture]\ndtype = "uint8"\nshape = [99999, 99999]\ndata = ""', "intact"),
        ("[[events]]\nstep = 1\nparameters = {feed = -1}", "feed"),
    ],
)
def test_a_bad_recipe_names_the_cause(cli, line, cause):
    Path("r.toml").write_text(f'system = "gray-scott"\n{line}\n')
    assert cause in cli.fails("run r.toml")


def test_a_state_that_contradicts_its_recipe_is_refused(cli):
    cli(f"{SMALL} --steps 1 -o a.npz")
    np.savez("b.npz", **{**np.load("a.npz"), "v": np.zeros((2, 2), np.float32)})
    assert "does not match" in cli.fails("run b.npz --steps 1")


def test_pickles_are_never_loaded(cli):
    np.savez("p.npz", u=np.array([[{}]]), v=np.zeros((1, 1)))
    assert "cannot be read" in cli.fails("gray-scott --start p.npz")


@pytest.mark.parametrize("flags", ["--show u --palette red,blue", "--show u", "--palette blue,red"])
def test_a_guided_palette_stays_the_same_way_round(cli, flags):
    Image.radial_gradient("L").save("photo.png")
    cli(f"{SMALL} --guide photo.png --steps 200 {flags} -o a.png")
    cli("run a.png --guide photo.png -o b.png")
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()


@pytest.mark.parametrize("zoom", [2, 3, 0.5])
@pytest.mark.parametrize("carrier", ["a.png", "a.npz"])
def test_sparks_stay_in_their_cells_at_another_zoom(cli, carrier, zoom):
    cli(f"amari --size 64 --ignite 9,50 --ignite 41.9,3 -o a.npy -o {carrier}")
    cli(f"run {carrier} --size {int(64 * zoom)} --zoom {zoom} -o b.toml")
    cli("run b.toml -o b.npy")
    assert np.array_equal(np.load("a.npy"), np.load("b.npy"))


def test_gates_stay_on_the_shape_at_another_size(cli):
    small = cli("maze --size 300 --entrance 150,10 --exit 290,200 -o a.png")
    large = cli(f"run a.png --size 600 --zoom {2 * small['zoom']}")
    for gate in ("entrance", "exit"):
        assert large[gate] == pytest.approx(np.multiply(small[gate], 2), abs=2)


def test_an_ifs_recipe_holds_what_was_chosen_and_a_change_chooses_again(cli):
    cli("ifs --corners 5 --size 200 -o a.toml")
    stored = tomllib.loads(Path("a.toml").read_text())
    assert (stored["batch"], round(stored["ratio"], 6)) == (16_000, 0.618034)
    changed = grow("a.toml", corners=6, size=400).system
    assert (changed.batch, round(changed.ratio, 6)) == (64_000, 0.666667)
    Path("a.toml").write_text(Path("a.toml").read_text().replace("16000", "77", 1))
    assert grow("a.toml", size=400).system.batch == 77


def test_an_edited_rle_opens_as_its_cells(cli):
    cli("life --start 3o! --steps 2 -o a.rle")
    text = Path("a.rle").read_text()
    Path("a.rle").write_bytes(f"#N Mine\n{text}".replace("\n", "\r\n").encode())
    assert cli("run a.rle")["steps"] == 2
    Path("a.rle").write_text(text.replace("3o!", "2o$2o!"))
    _, figures, said = cli.attempt("run a.rle --json")
    assert ('"population": 4' in figures, "was edited" in said) == (True, True)


@pytest.mark.parametrize("carrier", ["a.png", "a.pdf", "a.toml"])
@pytest.mark.slow
def test_a_title_keeps_its_font(cli, carrier):
    serif = bundled_fonts() / "DejaVuSerif.ttf"
    cli(f"maze --size 200 --seed 1 --title Ada --font {serif} -o first.png -o {carrier}")
    cli("maze --size 200 --seed 1 --title Ada -o plain.png")
    cli(f"run {carrier} -o again.png")
    assert np.array_equal(pixels("first.png"), pixels("again.png"))
    assert not np.array_equal(pixels("first.png"), pixels("plain.png"))
    assert "--font" in cli.fails(f"run {carrier} --title Bob")
