"""Kotonia: an always-on personal email agent. Start reading at `heartbeat/`."""
