"""What this machine has for a model: free memory, and a GPU that this build of llama.cpp can use."""

import importlib.util
import logging
import os
import shutil
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from kotonia.errors import CrashError
from kotonia.model.worker import Worker

log = logging.getLogger(__name__)

GB = 10**9
_BACK_ENDS = {  # that can drive each maker's GPU; `make setup` is told to build the first
    "NVIDIA": ("cuda", "vulkan"),
    "AMD": ("vulkan", "hip"),
    "Apple": ("metal",),
}


@dataclass(frozen=True)
class Gpu:
    name: str
    free: int  # bytes
    total: int
    integrated: bool = False  # it shares the processor's memory, and is little faster


@dataclass(frozen=True)
class Box:
    memory: int  # free bytes
    gpu: Gpu | None = None

    def __str__(self) -> str:
        memory = f"{self.memory / GB:.1f} GB of free memory"
        if not (gpu := self.gpu):
            return f"{memory}, and no GPU in use"
        if not gpu.total:  # CUDA needs memory even to say how much there is
            return f"{memory}, and {gpu.name}, which is too full to be opened"
        return f"{memory}, and {gpu.name} with {gpu.free / GB:.1f} of {gpu.total / GB:.1f} GB free"


def measure(*, gpu: bool = True) -> Box:
    """Without `gpu`, none is opened."""
    if gpu and back_ends():
        try:
            with closing(Worker(gpu=True)) as worker:
                return Box(free_memory(), worker.call("kotonia.model.native:gpu"))
        except CrashError as crash:  # CUDA aborts if the GPU has no room even to be asked
            log.warning("The GPU cannot be opened (%s).", crash.how)
    return Box(free_memory())


def free_memory() -> int:
    if not (table := Path("/proc/meminfo")).exists():
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    words = table.read_text().split()
    return int(words[words.index("MemAvailable:") + 1]) * 1024


def libraries() -> list[Path]:
    """The files of this build, found without loading them."""
    package = importlib.util.find_spec("llama_cpp")
    return sorted(Path(package.origin).parent.glob("lib/*ggml*")) if package and package.origin else []


def back_ends() -> set[str]:
    """The GPU back ends of this build. Each is a library of its own."""
    files = " ".join(library.name for library in libraries())
    return {name for names in _BACK_ENDS.values() for name in names if f"ggml-{name}" in files}


def advice(box: Box) -> str | None:
    """What to do, if this machine has a GPU or a GPU build, and llama.cpp can use no GPU."""
    if box.gpu:
        return None
    maker, built = _maker(), back_ends()
    if maker and not built.intersection(_BACK_ENDS[maker]):
        return (
            f"This machine has an {maker} GPU, but llama-cpp-python was built without support for it. Install the "
            f"GPU's toolkit, then run `make setup GPU={_BACK_ENDS[maker][0]}` in the checkout (for pip, see "
            "docs/models.md). After that, `kotonia model pull` fetches the model that suits the GPU."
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
