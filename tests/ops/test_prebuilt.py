"""`make setup`'s choice of a prebuilt llama.cpp, against an index in a folder, with stand-ins for the wheel."""

import zipfile

import pytest

from scripts import prebuilt

GOOD = "AVX = 1 | AVX2 = 1 | OPENMP = 1"
MODULE = """
def llama_backend_init(): {start}
def llama_print_system_info(): return b"CPU : {features} | "
def llama_supports_gpu_offload(): return {finds_gpu}
"""


@pytest.fixture
def offer(tmp_path, monkeypatch):
    """Offers one wheel to a processor with AVX2. Returns the wheels that were taken."""
    monkeypatch.setattr(prebuilt, "CPUINFO", tmp_path / "cpuinfo")
    prebuilt.CPUINFO.write_text("flags : sse avx avx2 fma")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "constraints.txt").touch()
    (project := tmp_path / "index" / "llama-cpp-python").mkdir(parents=True)

    def run(version="1.0", gpu="cpu", features=GOOD, start="pass", finds_gpu=False):
        name, about = f"llama_cpp_python-{version}-py3-none-any.whl", f"llama_cpp_python-{version}.dist-info"
        with zipfile.ZipFile(project / name, "w") as wheel:
            wheel.writestr("llama_cpp.py", MODULE.format(start=start, features=features, finds_gpu=finds_gpu))
            wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: llama_cpp_python\nVersion: {version}\n")
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{about}/RECORD", "")
        (project / "index.html").write_text(f'<a href="{name}">{name}</a>')
        prebuilt.fetch(project.parent.as_uri(), "llama-cpp-python==1.0", gpu, tmp_path / "wheels")
        return [file.name for file in (tmp_path / "wheels").iterdir()]

    return run


@pytest.mark.parametrize("wheel", [{}, {"gpu": "vulkan", "finds_gpu": True}])
def test_one_that_suits_is_taken(offer, wheel):
    assert offer(**wheel) == ["llama_cpp_python-1.0-py3-none-any.whl"]


@pytest.mark.parametrize(
    ("wheel", "reason"),
    [
        ({"version": "0.9"}, "has none"),
        ({"start": "import os; os.kill(os.getpid(), 4)"}, "does not load"),
        ({"features": GOOD + " | AVX512 = 1"}, "needs AVX512"),
        ({"features": "AVX = 1"}, "does not use this processor's AVX2"),
        ({"gpu": "cuda"}, "finds no GPU"),
    ],
)
def test_any_other_is_left_with_the_reason(offer, tmp_path, wheel, reason):
    with pytest.raises(prebuilt.Unsuitable, match=reason):
        offer(**wheel)
    assert not (tmp_path / "wheels").exists()
