"""Fetching a model into the cache folder that all homes share."""

import fcntl
import logging
import re
import shutil
from pathlib import Path

from kotonia.errors import ModelError
from kotonia.home import cache_folder
from kotonia.home.files import write_private

log = logging.getLogger(__name__)

DEFAULT, FALLBACK = "qwen3-4b", "smollm2-1.7b"
PRESETS = {  # repository:file, or repository:quantization
    DEFAULT: "unsloth/Qwen3-4B-Instruct-2507-GGUF:Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
    FALLBACK: "HuggingFaceTB/SmolLM2-1.7B-Instruct:Q4_0",
    "smollm2-135m": "HuggingFaceTB/SmolLM2-135M-Instruct:Q8_0",  # for tests; too weak to judge mail
}
_QUANTIZATIONS = ("Q4_0", "Q4_K_M", "Q5_K_M", "Q6_K", "Q8_0")
_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?::(?P<variant>\w[\w./-]*))?")


class HubError(ModelError):
    """The hub refused a model, or could not be reached."""


def has_model() -> bool:
    return (_folder() / "current").is_file() and current_model().is_file()


def current_model() -> Path:
    """The model that `kotonia model pull` last fetched."""
    choice = _folder() / "current"
    if not choice.is_file():
        raise ModelError("There is no model yet. Run `kotonia model pull`, or set model.path in config.toml.")
    return _folder() / choice.read_text().strip()


def pull(name: str | None = None, *, force: bool = False) -> Path:
    """Fetch a model and make it the current one. With no name: the default, or failing that the fallback."""
    try:
        path = fetch(name or DEFAULT, force=force)
    except HubError as error:
        if name:
            raise
        log.warning("%s\nFalling back to SmolLM2-1.7B-Instruct, which is weaker, above all in Japanese.", error)
        path = fetch(FALLBACK, force=force)
    write_private(_folder() / "current", f"{path.relative_to(_folder())}\n")
    return path


def fetch(name: str, *, force: bool = False) -> Path:
    """The GGUF for a preset or a hub name, downloaded or converted unless the cache has it."""
    if not (parts := _NAME.fullmatch(PRESETS.get(name.lower(), name))) or ".." in name:
        raise ModelError(
            f"{name!r} is not a model. Use a preset ({', '.join(PRESETS)}) or OWNER/REPOSITORY[:FILE or :Q4_K_M]."
        )
    repository, variant = parts["repository"], parts["variant"] or "Q4_K_M"
    file = variant if variant.endswith(".gguf") else f"{repository.split('/')[1]}-{variant.upper()}.gguf"
    target = _folder() / repository / Path(file).name
    if target.exists() and not force:
        return target
    scratch = target.parent / "partial"  # kept after a failure, so that a download can resume
    scratch.mkdir(parents=True, exist_ok=True)
    with (target.parent / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if force or not target.exists():
            _obtain(repository, variant, scratch).replace(target)
        shutil.rmtree(scratch, ignore_errors=True)
    return target


def language_warning(model_name: str, japanese: bool) -> str | None:
    if japanese and "smollm" in model_name.lower():
        return f"SmolLM2 is weak in Japanese and will miss Japanese mail. Run `kotonia model pull {DEFAULT}`."
    return None


def _folder() -> Path:
    return cache_folder() / "models"


def _obtain(repository: str, variant: str, scratch: Path) -> Path:
    import huggingface_hub as hub

    from kotonia.model.convert import FILES, convert

    log.info("Fetching %s (%s) from Hugging Face.", repository, variant)
    try:
        files = [variant] if variant.endswith(".gguf") else hub.list_repo_files(repository)
        if ggufs := [file for file in files if file.endswith(".gguf")]:
            return Path(hub.hf_hub_download(repository, _choose(ggufs, variant), local_dir=scratch))
        if not set(FILES) <= set(files) or variant.upper() not in _QUANTIZATIONS:
            kinds = ", ".join(_QUANTIZATIONS)
            raise ModelError(f"{repository} holds no GGUF. Only SmolLM2 can be converted, to one of {kinds}.")
        for file in FILES:
            hub.hf_hub_download(repository, file, local_dir=scratch)
    except ModelError:
        raise
    except Exception as error:  # the hub client raises its HTTP library's exceptions as well as its own
        reason = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        raise HubError(f"Could not get {repository} from the hub: {reason}. Check the name and the network.") from error
    log.info("Converting to GGUF and quantizing; this takes about a minute.")
    convert(scratch, scratch / "model.gguf", variant.upper())
    return scratch / "model.gguf"


def _choose(files: list[str], variant: str) -> str:
    whole = [file for file in files if not re.search(r"-of-\d+\.gguf|mmproj", file)]
    if fitting := [file for file in whole if variant.lower() in file.lower()] or whole[: len(whole) == 1]:
        return min(fitting, key=len)
    raise ModelError(f"No single GGUF file there fits {variant}. Name one after a colon: {', '.join(whole[:12])}.")
