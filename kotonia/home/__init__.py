"""The owner's files: config, checklist and memory."""

from kotonia.home.paths import Home, bundled, cache_folder

__all__ = ["Home", "bundled", "cache_folder"]
