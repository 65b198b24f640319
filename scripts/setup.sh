#!/bin/sh
# Creates .venv from the pinned versions, with llama.cpp built for this machine. Does nothing if it is up to date.
set -eu
cd "$(dirname "$0")/.."

fail() { echo "$1" >&2; exit 1; }

nvcc=$(command -v nvcc || command -v /usr/local/cuda/bin/nvcc || true)
gpu=${GPU:-$(cat .venv/gpu 2>/dev/null || true)}
chosen=$gpu
if [ -z "$gpu" ]; then
    gpu=cpu
    [ "$(uname)" != Darwin ] || gpu=metal
    if nvidia-smi -L >/dev/null 2>&1; then
        if [ -n "$nvcc" ]; then gpu=cuda; else echo "Found an NVIDIA GPU but no CUDA toolkit, so using the CPU."; fi
    fi
fi
case $gpu in
    cpu) flags=-DGGML_METAL=OFF ;;
    cuda) flags="-DGGML_CUDA=ON -DCMAKE_CUDA_COMPILER=${nvcc:?is not installed; GPU=cuda needs the CUDA toolkit}" ;;
    metal) flags=-DGGML_METAL=ON ;;
    vulkan) flags=-DGGML_VULKAN=ON ;;
    *) fail "GPU must be cpu, cuda, metal or vulkan, not $gpu." ;;
esac

wanted="$gpu $(pwd) $(cat pyproject.toml constraints.txt scripts/llama-source.sh | cksum)"
[ "$(cat .venv/installed 2>/dev/null)" != "$wanted" ] || exit 0

if [ ! -x .venv/bin/pip ]; then
    python=${PYTHON:-python3}
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        fail "Kotonia needs Python 3.11 or later. Name one: make demo PYTHON=python3.12"
    "$python" -m venv .venv || fail "Python's venv module is missing. On Debian or Ubuntu: apt install python3-venv"
fi

# A build uses this processor's instructions, so they are part of the cache key.
llama=$(grep -i '^llama.cpp.python==' constraints.txt)
processor=$({ uname -m; grep -m1 -E '^(flags|Features)' /proc/cpuinfo 2>/dev/null || true; } | cksum | cut -d' ' -f1)
wheels=${XDG_CACHE_HOME:-$HOME/.cache}/kotonia/wheels/${llama#*==}-$gpu-$processor
index=${PREBUILT-https://abetlen.github.io/llama-cpp-python/whl} # the makers' own; empty means compile
[ -z "${CMAKE_ARGS:-}" ] || index=
if grep -qsw amx_int8 /proc/cpuinfo; then # only a build from the repaired source is both sound and quick there
    index= wheels=$wheels-amx
fi
variant=$gpu
[ "$gpu" != cuda ] || variant=cu$("$nvcc" --version | sed -n 's/.*release \([0-9]*\)\.\([0-9]*\).*/\1\2/p')
if ! ls "$wheels"/*.whl >/dev/null 2>&1 &&
    ! { [ -n "$index" ] && .venv/bin/python scripts/prebuilt.py "$index/$variant" "$llama" "$gpu" "$wheels"; }; then
    echo "Compiling llama.cpp ($gpu): about 7 minutes on two cores, or for CUDA 5 on sixteen. The result is cached."
    source=$(mktemp -d)
    trap 'rm -rf "$source"' EXIT
    sh scripts/llama-source.sh "$source"
    CMAKE_ARGS="$flags -DLLAVA_BUILD=OFF ${CMAKE_ARGS:-}" CMAKE_BUILD_PARALLEL_LEVEL=$(getconf _NPROCESSORS_ONLN) \
        .venv/bin/pip wheel --quiet --no-deps --no-cache-dir --wheel-dir "$wheels" "$source" ||
        fail "The build failed. It needs a C++ compiler; 'make setup GPU=cpu' leaves the GPU out."
fi

echo "Installing Kotonia into .venv."
.venv/bin/pip install --quiet --no-deps --force-reinstall "$wheels"/*.whl
.venv/bin/pip install --quiet --constraint constraints.txt --editable '.[dev]'
.venv/bin/python -m compileall -q kotonia
echo "$chosen" >.venv/gpu
echo "$wanted" >.venv/installed
