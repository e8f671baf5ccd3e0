"""Whatever is wrong with the kernel cache, the kernel gives the right answer."""

import errno
import os
import runpy
import sys
from pathlib import Path
from types import ModuleType

import numba
import pytest


@pytest.fixture
def call(tmp_path, monkeypatch):
    """Define a kernel afresh and call it. Returns its answer, and whether the cache had it."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setitem(sys.modules, "adding", ModuleType("adding"))
    source = tmp_path / "adding.py"

    def call(added=1):
        text = f"from mottle.compute.jit import kernel\n@kernel\ndef add(x): return x + {added}"
        if not source.exists() or source.read_text() != text:
            source.write_text(text)
        add = runpy.run_path(str(source), run_name="adding")["add"]
        return add(1), bool(add.stats.cache_hits)

    return call


def one_bit_of_code(data):
    at = len(data) // 3
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        ("nbi", lambda data: b""),
        ("nbi", lambda data: data[:-9]),
        ("nbi", lambda data: bytes(len(data))),
        ("nbc", lambda data: b""),
        ("nbc", lambda data: data[:-9]),
        ("nbc", one_bit_of_code),
    ],
)
def test_a_damaged_file_is_replaced(call, suffix, damage):
    assert call() == (2, False)
    (path,) = Path("cache").rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    assert [call(), call()] == [(2, False), (2, True)]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_file_that_cannot_be_opened_is_passed_over(call, suffix):
    call()
    (path,) = Path("cache").rglob(f"*.{suffix}")
    path.unlink()
    path.mkdir()
    assert call() == (2, False)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_full_disk_neither_fails_nor_brings_back_old_code(call, monkeypatch, suffix):
    def replace(draft, name, replace=os.replace):
        if str(name).endswith(suffix):
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(draft, name)

    assert call() == (2, False)
    monkeypatch.setattr(os, "replace", replace)
    assert [call(added=10), call(added=10)] == [(11, False), (11, False)]
