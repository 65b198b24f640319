"""Presses and messages from the owner's phone, and who may send them. The daemon only ever connects outwards."""
