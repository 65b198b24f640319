"""Fetching a model into the cache folder that all homes share."""

import logging
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kotonia.errors import ModelError
from kotonia.home import cache_folder
from kotonia.home.files import write_private
from kotonia.home.lock import locked

log = logging.getLogger(__name__)

DEFAULT, FALLBACK = "qwen3-4b", "granite-3.3-2b"
PRESETS = {  # repository:file, or repository:quantization
    DEFAULT: "unsloth/Qwen3-4B-Instruct-2507-GGUF:Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
    FALLBACK: "ibm-granite/granite-3.3-2b-instruct:Q4_0",
    "smollm3-3b": "HuggingFaceTB/SmolLM3-3B:Q4_0",
    "smollm2-1.7b": "HuggingFaceTB/SmolLM2-1.7B-Instruct:Q4_0",
    "smollm2-135m": "HuggingFaceTB/SmolLM2-135M-Instruct:Q8_0",  # for tests; too weak to judge mail
}
ENCODER = "ibm-granite/granite-embedding-107m-multilingual:F16"  # the embedding model, for nearness in meaning
_QUANTIZATIONS = ("Q4_0", "Q4_K_M", "Q5_K_M", "Q6_K", "Q8_0")
_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?::(?P<variant>\w[\w./-]*))?")  # e.g. owner/repository:Q4_K_M
_SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json")
_SHARD = re.compile(r"model(-\d+-of-\d+)?\.safetensors")  # e.g. model-00001-of-00002.safetensors


class HubRefusedError(ModelError):
    """The hub answered that it will not serve a model, so trying again would not help."""


def has_model() -> bool:
    return (_folder() / "current").is_file() and current_model().is_file()


def current_model() -> Path:
    """The model that `kotonia model pull` last fetched."""
    choice = _folder() / "current"
    if not choice.is_file():
        raise ModelError("There is no model yet. Run `kotonia model pull`, or set model.path in config.toml.")
    return _folder() / choice.read_text().strip()


def pull(name: str | None = None, *, force: bool = False) -> Path:
    """Fetch a model and make it the current one. With no name: the default, or if refused the fallback."""
    try:
        path = fetch(name or DEFAULT, force=force)
    except HubRefusedError as error:
        if name:
            raise
        log.warning("%s\nFalling back to %s.", error, FALLBACK)
        path = fetch(FALLBACK, force=force)
    write_private(_folder() / "current", f"{path.relative_to(_folder())}\n")
    return path


def pull_both(name: str | None = None, *, force: bool = False) -> Path:
    """`pull`, and then the embedding model, without which all still works."""
    path = pull(name, force=force)
    try:
        fetch(ENCODER)
    except ModelError as error:
        log.warning("Verdicts are weaker, and search is by words alone, until `kotonia index` succeeds. %s", error)
    return path


def location(name: str) -> Path:
    """Where the cache keeps a model, whether or not it is there."""
    repository, variant = _parts(name)
    file = variant if variant.endswith(".gguf") else f"{repository.split('/')[1]}-{variant.upper()}.gguf"
    return _folder() / repository / Path(file).name


def _parts(name: str) -> tuple[str, str]:
    if not (parts := _NAME.fullmatch(PRESETS.get(name.lower(), name))) or ".." in name:
        raise ModelError(
            f"{name!r} is not a model. Use a preset ({', '.join(PRESETS)}) or OWNER/REPOSITORY[:FILE or :Q4_K_M]."
        )
    return parts["repository"], parts["variant"] or "Q4_K_M"


def fetch(name: str, *, force: bool = False) -> Path:
    """The GGUF for a preset or a hub name, downloaded or converted unless the cache has it."""
    (repository, variant), target = _parts(name), location(name)
    if target.exists() and not force:
        return target
    scratch = target.parent / "partial"  # kept after a failure, so that whole files are not fetched again
    target.parent.mkdir(parents=True, exist_ok=True)
    with locked(target.parent / ".lock"):
        if force or not target.exists():
            scratch.mkdir(exist_ok=True)
            for stub in list(scratch.rglob("*.incomplete")):  # left by a kill; the hub's client cannot resume it
                stub.unlink()
            _obtain(repository, variant, scratch).replace(target)
        shutil.rmtree(scratch, ignore_errors=True)
    return target


def upgrade_advice(model_name: str) -> str | None:
    if "smollm2" not in model_name.lower():
        return None
    return (
        "SmolLM2 misses much wanted mail and is weak in Japanese. "
        f"Run `kotonia model pull` to get {DEFAULT}, or {FALLBACK} if the hub refuses that."
    )


def _folder() -> Path:
    return cache_folder() / "models"


def _obtain(repository: str, variant: str, scratch: Path) -> Path:
    os.environ.setdefault("HF_XET_CACHE", str(cache_folder() / "xet"))  # hf_xet fails if it cannot make its own
    import huggingface_hub as hub

    from kotonia.model import convert, convert_encoder

    def download(file: str) -> Path:
        with _explained(repository):
            return Path(hub.hf_hub_download(repository, file, local_dir=scratch))

    log.info("Fetching %s (%s) from Hugging Face.", repository, variant)
    if f"{repository}:{variant}" == ENCODER:
        for file in ("config.json", "tokenizer.json", "model.safetensors"):
            download(file)
        convert_encoder.convert(scratch, scratch / "model.gguf")
        return scratch / "model.gguf"
    with _explained(repository):
        files = [variant] if variant.endswith(".gguf") else hub.list_repo_files(repository)
    if ggufs := [file for file in files if file.endswith(".gguf")]:
        return download(_choose(ggufs, variant))
    shards = [file for file in files if _SHARD.fullmatch(file)]
    if not shards or not set(_SETTINGS) <= set(files):
        raise ModelError(f"{repository} holds no GGUF and no checkpoint to convert. Name a repository of GGUF files.")
    if variant.upper() not in _QUANTIZATIONS:
        raise ModelError(f"Cannot convert to {variant}. Name one of {', '.join(_QUANTIZATIONS)} after the colon.")
    for file in files:
        if file in (*_SETTINGS, "chat_template.jinja"):
            download(file)
    convert.check(scratch)
    for shard in shards:
        download(shard)
    log.info("Converting to GGUF and quantizing; this takes a few minutes.")
    convert.convert(scratch, scratch / "model.gguf", variant.upper())
    return scratch / "model.gguf"


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

    try:
        yield
    except Exception as error:  # the hub's client raises its HTTP library's exceptions as well as its own
        cause = (error.__cause__ or error) if isinstance(error, LocalEntryNotFoundError) else error
        if isinstance(cause, HfHubHTTPError) and (status := cause.response.status_code) in (401, 403, 404):
            raise HubRefusedError(
                f"The hub refused {repository} (HTTP {status}). Check the name; a gated model needs HF_TOKEN."
            ) from error
        reason = str(cause).strip().partition("\n")[0].rstrip(".") or type(cause).__name__
        raise ModelError(
            f"Could not get {repository} from the hub: {reason}. Check the network and the disk, and pull again."
        ) from error


def _choose(files: list[str], variant: str) -> str:
    whole = [file for file in files if not re.search(r"-of-\d+\.gguf|mmproj", file)]
    if fitting := [file for file in whole if variant.lower() in file.lower() or len(whole) == 1]:
        return min(fitting, key=len)
    raise ModelError(f"No single GGUF file there fits {variant}. Name one after a colon: {', '.join(whole[:12])}.")
