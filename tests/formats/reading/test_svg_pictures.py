import base64
import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mottle import GrayScott, InputError, grow
from mottle.formats.reading.pictures import read

pytestmark = pytest.mark.slow

BAR = '<rect x="10" y="10" width="20" height="30"/>'
DOCTYPE = '<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd"{}>\n'


def svg(body=BAR, size='viewBox="0 0 100 50"'):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f"<svg {spaces} {size}>\n{body}\n</svg>\n"


def embedded(data, kind="png"):
    link = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    return f'<image x="10" y="10" width="20" height="30" xlink:href="{link}"/>'


def black_png():
    Image.new("L", (20, 30)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def saved(content):
    path = Path("drawing")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


BARS = {
    "plain": svg(),
    "windows": ('\ufeff<?xml version="1.0"?>\n' + DOCTYPE.format("") + svg()).replace("\n", "\r\n"),
    "utf-16": svg().encode("utf-16"),
    "latin-1": ('<?xml version="1.0" encoding="latin-1"?><!-- é -->' + svg()).encode("latin-1"),
    "blank line first": '\n<?xml version="1.0"?>' + svg(),
    "no namespace": f'<svg viewBox="0 0 100 50">{BAR}</svg>',
    "short entity": DOCTYPE.format('[<!ENTITY w "20">]') + svg(BAR.replace("20", "&w;")),
    "no view box": svg(size='width="100" height="50"'),
    "percent": svg(size='width="100%" height="100%" viewBox="0,0,100,50"'),
    "vast": svg(size='width="2e9mm" height="1e9mm" viewBox="0 0 100 50"'),
    "tiny": svg(f'<g transform="scale(.01)">{BAR}</g>', 'viewBox="0 0 1 .5"'),
    "white": svg(f"<style>g > rect {{fill: white}}</style><g>{BAR}</g>"),
    "on paper": svg(f'<rect width="100" height="50" fill="white"/>{BAR}'),
    "reused": svg(f'<defs><g id="a">{BAR}</g></defs><use xlink:href="#a"/>'),
    "bitmap": svg(embedded(black_png())),
}


@pytest.mark.parametrize("name", BARS)
def test_an_svg_is_a_mask(name):
    expected = np.zeros((50, 100), bool)
    expected[10:40, 10:30] = True
    pattern = grow(GrayScott(), mask=saved(BARS[name]), size=(100, 50), steps=0, seed=1)
    assert np.array_equal(pattern.state["inside"], expected)


@pytest.mark.parametrize("family", ["sans-serif", "No Such Font", "cursive"])
def test_text_is_drawn(family):
    image = read(saved(svg(f'<text x="10" y="40" font-size="40" font-family="{family}">L</text>')))
    _, top, _, bottom = image.getbbox()
    assert (bottom - top) / image.height == pytest.approx(0.58, abs=0.08)


def doubling(levels):
    groups = (f'<g id="g{n + 1}"><use href="#g{n}"/><use href="#g{n}"/></g>' for n in range(levels))
    return svg(f'<g id="g0">{BAR}</g>' + "".join(groups))


LAUGHS = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9))
REFUSED = {
    "file": (svg('<image href="private.png"/>'), "links to 'private.png'"),
    "filter": (svg('<filter><feImage xlink:href="private.png"/></filter>'), "follows no links"),
    "use": (svg('<use href="other.svg#a"/>'), "follows no links"),
    "nested": (svg(embedded(svg('<image href="private.png"/>').encode())), "is not PNG, JPEG"),
    "entity file": (DOCTYPE.format('[<!ENTITY a SYSTEM "private.png">]') + svg("&a;"), "entities"),
    "entity bomb": (DOCTYPE.format(f'[<!ENTITY a0 "ha">{LAUGHS}]') + svg("&a9;"), "entities"),
    "use bomb": (doubling(30), "too many parts"),
    "deep": (svg("<g>" * 5000 + "</g>" * 5000), "too deeply"),
    "cut short": (svg()[:-9], "not valid SVG"),
    "no size": (svg(size='width="0" height="0"'), "invalid size"),
    "web page": ("<html><body/></html>", "web page"),
    "missing letter": (svg("<text>迷</text>"), "'迷'.*to paths"),
    "flowed text": (svg("<flowRoot><flowPara>A</flowPara></flowRoot>"), "flowed text"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_unsafe_or_broken_svg_is_refused(name):
    Path("private.png").write_bytes(black_png())
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=cause):
        read(saved(content))


def test_an_svg_that_takes_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr("mottle.formats.reading.svg._MAX_SECONDS", 0.5)
    slow = '<filter id="f"><feTurbulence baseFrequency="1" numOctaves="1000000"/></filter>'
    with pytest.raises(InputError, match="seconds to draw"):
        read(saved(svg(f'{slow}<rect width="100" height="50" filter="url(#f)"/>')))
