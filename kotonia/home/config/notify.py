"""The `[notify]` and `[daemon]` tables."""

from pydantic import Field

from kotonia.home.config.base import Table


class NotifyConfig(Table):
    pass


class DaemonConfig(Table):
    interval_minutes: float = Field(30, gt=0, description="Time between scheduled runs.")
