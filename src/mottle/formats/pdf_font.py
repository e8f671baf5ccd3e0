"""Shaped text as a font that a PDF embeds, and from which a reader can get the text back."""

import hashlib
from io import BytesIO
from itertools import pairwise
from typing import Any

import pydyf  # type: ignore[import-untyped]
from fontTools.fontBuilder import FontBuilder  # type: ignore[import-untyped]
from fontTools.pens.cu2quPen import Cu2QuPen  # type: ignore[import-untyped]
from fontTools.pens.ttGlyphPen import TTGlyphPen  # type: ignore[import-untyped]

from mottle.formats.typesetting.shaping import EM, Cluster, Line

_TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <FFFF> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""


class PdfFont:
    """A new TrueType font, whatever the kinds of the fonts that the lines are in.

    It has a glyph for each character of each cluster, so that searching works however the text
    was shaped. The first holds the cluster's whole outline, and all share its advance.
    """

    def __init__(self) -> None:
        self._codes: dict[tuple[bytes, Cluster], str] = {}
        self._glyphs: list[tuple[str, int, Any]] = [("", 0, TTGlyphPen(None).glyph())]
        """The character, advance and outline of each."""

    def encode(self, line: Line, font: bytes) -> str:
        """A PDF string that shows a line, which was shaped in `font`."""
        for cluster in line.clusters:
            if (font, cluster) not in self._codes:
                self._codes[font, cluster] = self._add(line, cluster)
        return f"<{''.join(self._codes[font, cluster] for cluster in line.clusters)}>"

    def _add(self, line: Line, cluster: Cluster) -> str:
        pen, first, count = TTGlyphPen(None), len(self._glyphs), len(cluster.text)
        for glyph in cluster.glyphs:
            line.trace(glyph, Cu2QuPen(pen, max_err=0.5))
        edges = pairwise(cluster.advance * place // count for place in range(count + 1))
        for letter, (left, right) in zip(cluster.text, edges, strict=True):
            self._glyphs.append((letter, right - left, pen.glyph()))  # This empties the pen.
        return "".join(f"{code:04X}" for code in range(first, first + count))

    def embed(self, document: Any) -> Any:
        """Add the font's parts to a pydyf document, and return its font dictionary."""
        program, box = self._program()
        tag = "".join(chr(65 + byte % 26) for byte in hashlib.sha256(program).digest()[:6])
        name = f"/{tag}+MottleTitle"
        letters = "\n".join(
            f"1 beginbfchar <{code:04X}> <{letter.encode('utf-16-be').hex()}> endbfchar"
            for code, (letter, _, _) in enumerate(self._glyphs)
            if letter
        )

        def added(part: Any) -> Any:
            document.add_object(part)
            return part.reference

        descriptor = {
            "Type": "/FontDescriptor",
            "FontName": name,
            "Flags": 4,  # Not in a standard encoding.
            "FontBBox": pydyf.Array(box),
            "ItalicAngle": 0,
            "Ascent": box[3],
            "Descent": box[1],
            "CapHeight": box[3],
            "StemV": 80,
            "FontFile2": added(pydyf.Stream([program], {"Length1": len(program)}, compress=True)),
        }
        glyphs = {
            "Type": "/Font",
            "Subtype": "/CIDFontType2",
            "BaseFont": name,
            "CIDSystemInfo": "<</Registry (Adobe) /Ordering (Identity) /Supplement 0>>",
            "CIDToGIDMap": "/Identity",
            "W": pydyf.Array([0, pydyf.Array([advance for _, advance, _ in self._glyphs])]),
            "FontDescriptor": added(pydyf.Dictionary(descriptor)),
        }
        font = {
            "Type": "/Font",
            "Subtype": "/Type0",
            "BaseFont": name,
            "Encoding": "/Identity-H",
            "DescendantFonts": pydyf.Array([added(pydyf.Dictionary(glyphs))]),
            "ToUnicode": added(pydyf.Stream([_TO_UNICODE.format(letters)], compress=True)),
        }
        return added(pydyf.Dictionary(font))

    def _program(self) -> tuple[bytes, list[int]]:
        """The font's file, and a box that holds any of its glyphs."""
        named = {f"g{code}": glyph for code, glyph in enumerate(self._glyphs)}
        builder, file = FontBuilder(EM), BytesIO()
        builder.updateHead(created=0, modified=0)
        builder.setupGlyphOrder(list(named))
        builder.setupCharacterMap({})
        builder.setupGlyf({name: outline for name, (_, _, outline) in named.items()})
        builder.setupHorizontalMetrics(
            {name: (max(0, advance), outline.xMin) for name, (_, advance, outline) in named.items()}
        )
        builder.setupHorizontalHeader(ascent=EM)
        builder.setupNameTable({"familyName": "MottleTitle", "psName": "MottleTitle"})
        builder.setupPost(keepGlyphNames=False)
        builder.save(file)
        head = builder.font["head"]
        return file.getvalue(), [head.xMin, head.yMin, head.xMax, head.yMax]
