"""The language model: one protocol, two back ends, and downloads."""

from kotonia.model.lazy import LazyModel, open_model
from kotonia.model.protocol import Message, Model

__all__ = ["LazyModel", "Message", "Model", "open_model"]
