"""The studio as a notebook widget."""

import base64
import re
from functools import cache
from typing import Any

import anywidget

from mottle.core.pattern import Pattern
from mottle.studio.assets import assets
from mottle.studio.session import Session


@cache
def _bundled(name: str) -> str:
    """A JavaScript module with its imports inlined as data URLs, since a widget has no server."""

    def inlined(match: re.Match[str]) -> str:
        data = base64.b64encode(_bundled(match[1]).encode()).decode()
        return f'from "data:text/javascript;base64,{data}"'

    return re.sub(r'from "\./([\w.]+)"', inlined, assets()[name])


class LiveWidget(anywidget.AnyWidget):
    """A running pattern with its controls."""

    _esm = _bundled("widget.js")
    _css = assets()["studio.css"]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.on_msg(self._answer)

    @property
    def pattern(self) -> Pattern:
        """What is on the canvas now, with the recipe of every stroke."""
        return self.session.pattern

    def _answer(self, _widget: object, content: dict[str, Any], buffers: list[memoryview]) -> None:
        header, blob = self.session.answer(content["message"], b"".join(buffers))
        self.send({"id": content["id"], "header": header}, [blob])
