import errno
from pathlib import Path

import pytest

from mottle import RunError
from mottle.formats import files


@pytest.mark.parametrize(
    ("trouble", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), RunError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_write_leaves_everything_as_it_was(trouble, raised):
    def half(file):
        file.write(b"half")
        raise trouble

    Path("old").write_text("kept")
    with pytest.raises(raised):
        files.write({Path("old"): lambda file: file.write(b"new"), Path("other"): half})
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"old": "kept"}


def test_a_link_is_written_through():
    Path("link").symlink_to("real")
    files.write({Path("link"): lambda file: file.write(b"new")})
    assert Path("real").read_bytes() == b"new"
