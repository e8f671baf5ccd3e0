"""Check that a GPU can be used. Each system keeps its GPU kernels in its own folder."""

from mottle.base.errors import InputError
from mottle.base.extras import require_extra


def require_gpu() -> None:
    """Refuse to go on without the cuda extra and a GPU."""
    require_extra("cuda", "numba_cuda")
    from numba import cuda

    if not cuda.is_available():
        raise InputError("No NVIDIA GPU with a working driver was found. Leave out --device.")
