"""`prebuilt.py INDEX REQUIREMENT GPU FOLDER`: put a prebuilt llama-cpp-python into FOLDER, if one suits this machine.

Otherwise it says why and exits with 1. It runs before Kotonia is installed, so it uses only the standard library.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PIP = [sys.executable, "-m", "pip", "--quiet"]
CPUINFO = Path("/proc/cpuinfo")
FLAGS = {  # llama.cpp's name for a set of instructions, and the kernel's
    "AVX": "avx",
    "AVX2": "avx2",
    "F16C": "f16c",
    "FMA": "fma",
    "BMI2": "bmi2",
    "AVX_VNNI": "avx_vnni",
    "AVX512": "avx512f",
    "AVX512_VBMI": "avx512vbmi",
    "AVX512_VNNI": "avx512_vnni",
    "AVX512_BF16": "avx512_bf16",
    "AMX_INT8": "amx_int8",
    "DOTPROD": "asimddp",
    "MATMUL_INT8": "i8mm",
    "SVE": "sve",
}
ESSENTIAL = ("AVX2", "DOTPROD")  # without its processor's one, a model is several times slower
PROBE = """
import llama_cpp as c
c.llama_backend_init()
print(c.llama_print_system_info().decode(), f"| GPU = {c.llama_supports_gpu_offload():d}")
"""


class Unsuitable(Exception):
    pass


def fetch(index: str, requirement: str, gpu: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        source = ["--only-binary", ":all:", "--index-url", index, "--retries", "1", "--timeout", "15"]
        if _run([*PIP, "download", "--no-deps", *source, "--dest", scratch, requirement]).returncode:
            raise Unsuitable(f"{index} cannot be reached, or has none for this machine")
        (wheel,) = Path(scratch).glob("*.whl")
        _run([*PIP, "install", "--constraint", "constraints.txt", "--target", f"{scratch}/site", str(wheel)])
        # -S leaves out the installed packages, among which there may be an older build.
        probe = _run([sys.executable, "-S", "-c", PROBE], PYTHONPATH=f"{scratch}/site")
        if probe.returncode:
            raise Unsuitable("it does not load here")
        check(set(re.findall(r"(\w+) = 1", probe.stdout)), gpu)
        folder.mkdir(parents=True, exist_ok=True)
        shutil.move(wheel, folder)


def check(built_with: set[str], gpu: str) -> None:
    if gpu != "cpu" and "GPU" not in built_with:
        raise Unsuitable("it finds no GPU")
    if not CPUINFO.exists():  # a Mac, whose wheels are made for each of its processors
        return
    flags = set(CPUINFO.read_text().split())
    for name, flag in FLAGS.items():
        if name in built_with and flag not in flags:
            raise Unsuitable(f"it needs {name}, which this processor lacks")
        if name in ESSENTIAL and name not in built_with and flag in flags:
            raise Unsuitable(f"it does not use this processor's {name}")


def _run(command: list[str], **environment: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


if __name__ == "__main__":
    try:
        fetch(sys.argv[1], sys.argv[2], sys.argv[3], Path(sys.argv[4]))
    except Unsuitable as reason:
        sys.exit(f"No prebuilt llama.cpp is used: {reason}.")
