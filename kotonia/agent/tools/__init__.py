"""The allowlist: every tool that exists, in the order of /help."""

import importlib

from kotonia.agent.tool import TOOLS

__all__ = ["TOOLS"]

for _module in ("lists", "money", "paying", "reading", "acting", "writing", "web"):
    importlib.import_module(f"{__name__}.{_module}")
