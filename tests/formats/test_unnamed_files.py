"""Side files and frames, which the user never named."""

import shutil
from pathlib import Path

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

LIFE = "life --size 30 --steps 9"


def names():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize(
    ("flags", "own"),
    [
        ("--maps -o new.png", "new-mask.png"),
        ("--maps -o new.jpg", "new-height.png"),
        ("-o lv.tmj", "lv-tiles.png"),
        ("-o f%03d.png", "f007.png"),
        ("--frames 3 -o f.png", "f-0002.png"),
    ],
)
def test_the_users_own_file_is_kept_and_the_run_never_starts(cli, flags, own):
    Image.new("RGB", (32, 16), "red").save(own)
    before = Path(own).read_bytes()
    assert own in cli.fails(f"life --size 999 --steps 999999999 {flags}")
    assert (names(), Path(own).read_bytes()) == ([own], before)


@pytest.mark.parametrize("recipe", ["", "--no-recipe"])
@pytest.mark.parametrize("flags", ["--maps -o a.png", "-o a.tmj", "-o f##.png"])
def test_an_earlier_output_is_replaced(cli, flags, recipe):
    assert cli(f"{LIFE} {flags} {recipe}")["outputs"] == cli(f"{LIFE} {flags}")["outputs"]


def test_a_version_1_output_is_an_earlier_output(cli):
    shutil.copy(Path(__file__).parents[1] / "fixtures/v1/pictures/game.png", "a-mask.png")
    assert "a-mask.png" in cli(f"{LIFE} --maps -o a.png")["outputs"]


def test_a_painted_tile_set_is_kept(cli):
    cli(f"{LIFE} -o lv.tmj")
    with Image.open("lv-tiles.png") as tiles:
        tiles.putpixel((3, 3), (255, 0, 0))
        tiles.save("lv-tiles.png")
    assert "lv-tiles.png" in cli.fails(f"{LIFE} -o lv.tmj")


@pytest.mark.parametrize(
    "flags",
    [
        "-o lv-tiles.png -o lv.tmj",
        "--maps -o a.png -o a-normal.png",
        "-o f%d.png -o f3.png",
        "-o f%02d.png -o f##.png",
    ],
)
def test_two_outputs_never_share_a_name(cli, flags):
    assert "would both write" in cli.fails(f"{LIFE} {flags}")
    assert names() == []


def test_a_recipe_cannot_turn_on_maps(cli):
    Path("r.toml").write_text('system = "life"\nsize = 20\n[finish]\nmaps = true')
    assert "cannot turn on --maps" in cli.attempt("run r.toml -o a.png")[2]
    assert names() == ["a.png", "r.toml"]


@pytest.mark.parametrize("name", ["50%dark.png", "100%.png", "my%20dog.png", "5%3dé.png", "#1.png"])
def test_a_name_with_a_percent_sign_is_one_file(cli, name):
    assert cli(f"{LIFE} -o '{name}'")["outputs"] == names() == [name]


@pytest.mark.parametrize("name", ["f%d.png", "f%03dx.png", "f###-left.png", "f.png"])
def test_a_shorter_film_leaves_no_frames_of_a_longer_one(cli, name):
    cli(f"{LIFE} --frames 12 -o {name}")
    assert sorted(cli(f"{LIFE} --frames 3 -o {name}")["outputs"]) == names()


def test_only_frames_are_removed(cli):
    cli(f"{LIFE} -o f07.png")
    Path("f08.png").write_text("mine")
    assert "no part of this film" in cli.attempt(f"{LIFE} --frames 2 -o f%02d.png")[2]
    assert names() == ["f00.png", "f01.png", "f07.png", "f08.png"]


def test_another_film_is_not_taken_for_later_frames(cli):
    cli(f"{LIFE} --frames 2 -o lv1%02d.png")
    cli(f"{LIFE} --frames 2 -o lv%02d.png")
    assert names() == ["lv00.png", "lv01.png", "lv100.png", "lv101.png"]


def test_a_painted_map_is_kept_even_with_its_text(cli):
    cli(f"{LIFE} --maps -o a.png")
    with Image.open("a-mask.png") as mask:
        chunks = PngInfo()
        for key, text in mask.text.items():
            chunks.add_itxt(key, text)
        mask.putpixel((3, 3), 99)
        mask.save("a-mask.png", pnginfo=chunks)
    assert "a-mask.png" in cli.fails(f"{LIFE} --maps -o a.png")
