"""The `[web]` and `[research]` tables."""

from kotonia.home.config.base import Table


class WebConfig(Table):
    private_hosts: tuple[str, ...] = ()


class ResearchConfig(Table):
    pass
