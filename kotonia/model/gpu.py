"""Noticing a GPU that goes unused."""

import shutil
import subprocess
import sys
from pathlib import Path


def advice() -> str | None:
    """What to do, if this machine has a GPU that the installed llama.cpp cannot use."""
    import llama_cpp

    import kotonia.model.engine  # noqa: F401  # quiets llama.cpp's log

    if llama_cpp.llama_supports_gpu_offload():
        return None
    if shutil.which("nvidia-smi") and not subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode:
        maker, back_end = "an NVIDIA", "CUDA"
    elif Path("/dev/kfd").exists():
        maker, back_end = "an AMD", "VULKAN"
    elif sys.platform == "darwin":
        maker, back_end = "an Apple", "METAL"
    else:
        return None
    return (
        f"This machine has {maker} GPU, but llama-cpp-python was built without it. Install the GPU's toolkit, "
        f"then run `make setup GPU={back_end.lower()}` in the checkout (see docs/models.md)."
    )
