"""PDF, with real paths and real text."""

from typing import Any, BinaryIO

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfdoc import PDFDictionary, PDFStream
from reportlab.pdfbase.ttfonts import TTFError, TTFont
from reportlab.pdfgen.canvas import Canvas

from mottle.errors import InputError
from mottle.export.output import Output
from mottle.export.paths import by_polygon, spelled
from mottle.export.pictures import xmp
from mottle.inputs.lettering import load_font
from mottle.render.sheet import Label, Sheet

# Fonts that every PDF reader supplies, by the legacy encoding whose letters they cover.
_EAST_ASIAN = {"cp932": "HeiseiKakuGo-W5", "gbk": "STSong-Light", "euc-kr": "HYGothic-Medium"}


def write(output: Output, recipe: str, file: BinaryIO) -> None:
    """Write a page for each sheet."""
    canvas = Canvas(file, invariant=True)
    canvas.setCreator("Mottle")
    canvas.setAuthor("")
    kind = PDFDictionary({"Type": "/Metadata", "Subtype": "/XML"})
    canvas.setCatalogEntry("Metadata", PDFStream(kind, xmp(recipe), filters=[]))
    for sheet in output.sheets:
        _draw(canvas, sheet)
        canvas.showPage()
    canvas.save()


def _draw(canvas: Any, sheet: Sheet) -> None:
    (width, height), points = sheet.size, sheet.pixel_mm * 72 / 25.4
    canvas.setPageSize((width * points, height * points))
    if sheet.background not in (None, (255, 255, 255)):
        canvas.setFillColorRGB(*(channel / 255 for channel in sheet.background or ()))
        canvas.rect(0, 0, width * points, height * points, stroke=0, fill=1)
    canvas.saveState()
    canvas.addLiteral(f"{points:.9f} 0 0 {-points:.9f} 0 {height * points:.5f} cm 1 J 1 j")
    for layer in sheet.layers:
        colour = " ".join(f"{channel / 255:.4f}" for channel in layer.colour)
        canvas.addLiteral(f"{colour} rg {colour} RG {layer.pen or 0:.4f} w")
        for paths in by_polygon(layer.paths) if layer.pen is None else [layer.paths]:
            drawn = "".join(spelled(path, "{} m\n", "{} l\n", "h\n") for path in paths)
            canvas.addLiteral(drawn + ("f*" if layer.pen is None else "S"))
    canvas.restoreState()
    for label in sheet.labels:
        canvas.setFont(font_for(label), label.size * points)
        canvas.setFillColorRGB(*(channel / 255 for channel in label.colour))
        canvas.drawCentredString(label.x * points, (height - label.y) * points, label.text)


def font_for(label: Label) -> str:
    """The name of a registered font that has all the label's letters."""
    try:
        path = str(load_font(label.text, label.font).path)
    except InputError:
        for encoding, name in () if label.font else _EAST_ASIAN.items():
            if label.text.encode(encoding, "ignore").decode(encoding) == label.text:
                pdfmetrics.registerFont(UnicodeCIDFont(name))
                return name
        raise
    if path not in pdfmetrics.getRegisteredFontNames():
        try:
            pdfmetrics.registerFont(TTFont(path, path))
        except TTFError:
            raise InputError(
                f"The font {label.font} cannot go in a PDF. Use a .ttf font."
            ) from None
    return path
