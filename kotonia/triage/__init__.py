"""Deciding which mail deserves the owner's attention."""
