"""The language model: one protocol, two back ends, and downloads."""

from kotonia.model.lazy import LazyModel, open_model
from kotonia.model.protocol import Message, Model, Question

__all__ = ["LazyModel", "Message", "Model", "Question", "open_model"]
