"""The studio in a notebook."""

from typing import TYPE_CHECKING, Any

from mottle.base.extras import require_extra
from mottle.core.sources import Source
from mottle.core.system import Machine
from mottle.studio.session import Session

if TYPE_CHECKING:
    from mottle.studio.widget import LiveWidget


def live(source: Source | None = None, /, **options: Any) -> "LiveWidget":
    """The studio as a notebook widget, whose `pattern` is what its canvas shows.

    It takes what `grow` takes, except `progress`, and needs the notebook extra. Without a source,
    it opens as `mottle studio` does. Make it the last line of a cell to show it.

    >>> widget = live("recipe.toml", size=512)
    >>> widget.pattern.save("now.png")
    """
    require_extra("notebook", "anywidget")
    from mottle.studio.widget import LiveWidget

    machine = Machine.taken_from(options)
    return LiveWidget(Session(machine, source, **options))
