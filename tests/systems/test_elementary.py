import numpy as np
import pytest

from mottle import Elementary, grow
from tests import references


@pytest.mark.parametrize("edges", ["wrap", "dead"])
def test_all_rules_against_the_reference(edges):
    for rule in range(256):
        width = [1, 2, 7, 63, 64, 65, 128, 257, 300][rule % 9]
        rows = grow(
            Elementary(rule=rule, edges=edges), start="random", size=(width, 9), seed=rule
        ).array
        assert rows.tolist() == references.elementary(rule, rows[0].tolist(), 8, edges), rule


def test_the_default_is_600_cells_with_one_black_at_the_top():
    picture = np.asarray(grow(Elementary()).image().convert("L"))
    assert picture.shape[1] == 600
    assert np.flatnonzero(picture[0] == 0).tolist() == [300]


def test_oeis_terms():
    def counts(rule):
        return grow(Elementary(rule=rule), size=(41, 12)).array.sum(axis=1).tolist()

    assert counts(30) == [1, 3, 3, 6, 4, 9, 5, 12, 7, 12, 11, 14]  # A070952
    assert counts(90) == [2 ** n.bit_count() for n in range(12)]  # A001316
    assert Elementary().centre_column(10).tolist() == [1, 1, 0, 1, 1, 1, 0, 0, 1, 1]  # A051023


@pytest.mark.parametrize(
    ("length", "live"), [(10, 7), (100, 52), (1000, 481), (10**4, 5032), (10**5, 50098)]
)
def test_rule_30s_centre_column(cli, length, live):
    assert cli(f"elementary --rule 30 --column {length}")["live"] == live


def test_every_rules_column_lies_on_an_endless_line():
    for rule in range(256):
        wide = grow(Elementary(rule=rule), size=(901, 450)).array
        assert np.array_equal(Elementary(rule=rule).centre_column(450), wide[:, 450]), rule


def test_typed_bits_and_scrolling(cli):
    cli("elementary --rule 110 --start 01101 --size 9x3 --steps 20 -o a.npy")
    assert (
        np.load("a.npy").tolist()
        == references.elementary(110, [0, 0, 0, 1, 1, 0, 1, 0, 0], 20, "wrap")[-3:]
    )


def test_density_asks_for_a_random_start():
    assert grow(Elementary(density=0.2), size=(9000, 1)).array.mean() == pytest.approx(
        0.2, abs=0.02
    )


def test_the_legend_shows_the_rule():
    picture = np.asarray(
        grow(Elementary(rule=110, legend=True), size=(800, 400)).image().convert("L")
    )
    assert "".join(str(int(picture[51, x] == 0)) for x in range(50, 800, 100)) == f"{110:08b}"


@pytest.mark.parametrize(
    "flags", ["--rule 256", "--start 012", "--start 1111 --size 3", "--column 9999999999"]
)
def test_refusals(cli, flags):
    assert flags.split()[0][2:] in cli.fails(f"elementary {flags}")
