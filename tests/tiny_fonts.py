"""Small fonts of plain bars, whose every letter has a height of its own."""

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection

# Hebrew alef and bet, and Arabic beh.
LETTERS = {
    "迷": 900, "路": 500, "1": 100, "2": 200, ":": 300, "\u05d0": 400, "\u05d1": 600, "\u0628": 700,
}  # fmt: skip
JOINED_BEH = 800
"""The height of beh at the start of a word."""


def bar_font(letters=LETTERS, cff=False, family="Bars"):
    """Each letter is 600 wide in an advance of 1000, and is two bars that overlap."""
    names = {letter: f"u{ord(letter):04X}" for letter in letters}
    heights = {".notdef": 0, "space": 0, "joined": JOINED_BEH}
    heights |= {names[letter]: height for letter, height in letters.items()}
    builder, pens = FontBuilder(1000, isTTF=not cff), {}
    builder.setupGlyphOrder(list(heights))
    builder.setupCharacterMap({32: "space"} | {ord(one): name for one, name in names.items()})
    for name, height in heights.items():
        pen = pens[name] = T2CharStringPen(1000, None) if cff else TTGlyphPen(None)
        for left in (200, 400) if height else ():
            pen.moveTo((left, 0))
            for point in (left, height), (left + 400, height), (left + 400, 0):
                pen.lineTo(point)
            pen.closePath()
    if cff:
        builder.setupCFF("Bars", {}, {name: pen.getCharString() for name, pen in pens.items()}, {})
    else:
        builder.setupGlyf({name: pen.glyph() for name, pen in pens.items()})
    builder.setupHorizontalMetrics(dict.fromkeys(heights, (1000, 200)))
    builder.setupHorizontalHeader(ascent=1000, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    if "\u0628" in letters:
        builder.addOpenTypeFeatures(
            "languagesystem arab dflt; feature init { sub u0628 by joined; } init;"
        )
    return builder.font


def save_bars(name):
    """Write a .ttf, an .otf, or a .ttc in which only the second font has the letters."""
    font = bar_font(cff=not name.endswith(".ttf"))
    if name.endswith(".ttc"):
        fonts, font = [bar_font({"1": 950}), font], TTCollection()
        font.fonts = fonts
    font.save(name)
    return name
