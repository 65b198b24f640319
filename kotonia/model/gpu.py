"""Noticing a GPU that goes unused."""

import shutil
import subprocess
import sys
from pathlib import Path

_BACK_ENDS = {  # that can drive each maker's GPU; `make setup` is told to build the first
    "NVIDIA": ("cuda", "vulkan"),
    "AMD": ("vulkan", "hip"),
    "Apple": ("metal",),
}


def back_ends() -> set[str]:
    """The GPU back ends of this build. Each is a library of its own."""
    import llama_cpp

    libraries = Path(llama_cpp.__file__).parent / "lib"
    return {name for names in _BACK_ENDS.values() for name in names if any(libraries.glob(f"*ggml-{name}*"))}


def advice() -> str | None:
    """What to do, if this machine has a GPU or a GPU build, and llama.cpp can use no GPU."""
    import llama_cpp

    import kotonia.model.engine  # noqa: F401  # quiets llama.cpp's log

    if llama_cpp.llama_supports_gpu_offload():  # true if it found a device, whatever it was built for
        return None
    maker, built = _maker(), back_ends()
    if maker and not built.intersection(_BACK_ENDS[maker]):
        return (
            f"This machine has an {maker} GPU, but llama-cpp-python was built without support for it. Install the "
            f"GPU's toolkit, then run `make setup GPU={_BACK_ENDS[maker][0]}` in the checkout (see docs/models.md)."
        )
    if built:
        return (
            f"llama-cpp-python was built for {' and '.join(sorted(built))} but finds no GPU, so the CPU is used. "
            "Check that the driver is loaded (`nvidia-smi`, `vulkaninfo`), that this user may open the device, "
            "and that CUDA_VISIBLE_DEVICES does not hide it."
        )
    return None


def _maker() -> str | None:
    if shutil.which("nvidia-smi") and not subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode:
        return "NVIDIA"
    if Path("/dev/kfd").exists():
        return "AMD"
    return "Apple" if sys.platform == "darwin" else None
