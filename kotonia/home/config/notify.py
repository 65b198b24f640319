"""The `[notify]`, `[[notify.channels]]` and `[daemon]` tables."""

import re
from datetime import time
from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_validator, model_validator

from kotonia.home.config.base import HomePath, Table, read_secret, web_address
from kotonia.text.folding import fold


def _time_of_day(value: object) -> time:
    text = fold(str(value))
    if not (match := re.fullmatch(r"([01]?\d|2[0-4]):([0-5]\d)(?::00)?", text)):
        raise ValueError('not a time of day; write it as "07:30", on the 24-hour clock')
    return time(int(match[1]) % 24, int(match[2]))


def _from_and_to(value: object) -> object:
    ends = re.split("[-–~〜～－]", value) if isinstance(value, str) else value
    if not (isinstance(ends, list | tuple) and len(ends) == 2):
        raise ValueError('write it as "22:00-07:00"')
    return ends


TimeOfDay = Annotated[time, BeforeValidator(_time_of_day)]
Hours = Annotated[tuple[TimeOfDay, TimeOfDay], BeforeValidator(_from_and_to)]
Day = Literal["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
DAYS: tuple[Day, ...] = get_args(Day)
MOST_DAYS_BEFORE = 60


class Channel(Table):
    name: str = Field("phone", min_length=1, description="What errors and `kotonia status` call it.")
    url: str | None = Field(
        None, repr=False, description='An ntfy topic, "https://ntfy.sh/TOPIC", or any Apprise URL. A secret.'
    )
    url_env: str | None = Field(None, description="The environment variable with the URL.")
    url_file: HomePath | None = Field(None, description="A file with the URL.")
    url_credential: str | None = Field(None, description="The systemd credential with the URL.")
    token_env: str | None = Field(None, description="The environment variable with an ntfy or bot token.")
    token_file: HomePath | None = Field(None, description="A file with that token.")
    token_credential: str | None = Field(None, description="The systemd credential with that token.")
    reply_url: str | None = Field(
        None,
        repr=False,
        description="Gives alerts buttons, which post to this second ntfy topic.",
    )
    telegram_user: int | None = Field(
        None, ge=1, description="Makes this a two-way Telegram channel, for that user. `kotonia pair` sets it."
    )

    @property
    def listens(self) -> bool:
        return bool(self.reply_url or self.telegram_user)

    def read_url(self) -> str:
        secret = read_secret("its URL", env=self.url_env, file=self.url_file, credential=self.url_credential)
        return (self.url or secret or "").strip()

    def read_token(self) -> str | None:
        return read_secret("its token", env=self.token_env, file=self.token_file, credential=self.token_credential)

    @field_validator("reply_url")
    @classmethod
    def _a_topic(cls, url: str | None) -> str | None:
        example = "https://ntfy.sh/ANOTHER-TOPIC"
        if url and (set("?#@") & set(url) or not re.fullmatch(r"(?a)/[\w-]{1,64}/?", web_address(url, example).path)):
            raise ValueError(f"must look like {example}")
        return url

    @model_validator(mode="after")
    def _one_url(self) -> Self:
        if self.telegram_user and not (self.token_env or self.token_file or self.token_credential):
            raise ValueError("put the bot's token in token_env, token_file or token_credential")
        if self.reply_url and (self.telegram_user or (self.url and not self.url.lower().startswith("http"))):
            raise ValueError('reply_url works only with an ntfy url, such as "https://ntfy.sh/TOPIC"; remove it')
        urls = sum(map(bool, (self.url, self.url_env, self.url_file, self.url_credential)))
        if urls > 1 or not (urls or self.telegram_user):
            raise ValueError("set one of url, url_env, url_file and url_credential")
        if self.url and "://" not in self.url:
            raise ValueError('url must look like "https://ntfy.sh/TOPIC" or "tgram://TOKEN/CHAT"')
        return self


class QuietTime(Table):
    hours: Hours | None = Field(None, description='Such as "18:00-09:00". Default: all day.')
    days: tuple[Day, ...] = Field((), description='On which it starts, such as ["Sat", "Sun"]. Default: every day.')
    account: str | None = Field(None, description="Hold only this account's alerts.")

    @property
    def every_night(self) -> bool:
        """Whether it is of the same sort as `quiet_hours`."""
        return not (self.days or self.account)

    @model_validator(mode="after")
    def _has_an_end(self) -> Self:
        if not self.hours and len(set(self.days)) in (0, len(DAYS)):
            raise ValueError("it would never end; give hours, or some of the days")
        return self


class NotifyConfig(Table):
    channels: tuple[Channel, ...] = ()
    content: bool = Field(True, description="False pushes only a count and IDs: no sender, subject or text.")
    quiet_hours: Hours | None = Field(
        None, description='Hold all but urgent alerts during these local hours, such as "22:00-07:00".'
    )
    quiet: tuple[QuietTime, ...] = ()
    days_before_due: int = Field(1, ge=1, le=MOST_DAYS_BEFORE, description="Remind this long before a due date.")
    minutes_before_event: int = Field(
        0, ge=0, le=MOST_DAYS_BEFORE * 1440, description="Remind this long before an event; 0 is never."
    )
    flood_minutes: float = Field(
        10, ge=0, le=1440, description="One sender or thread gets three pushes in this time; 0 lifts all limits."
    )
    digest: bool = Field(True, description="Send a daily list of the nearest misses.")
    digest_at: TimeOfDay = Field(time(18), description="The local time of the digest.")
    grace_minutes: float = Field(45, ge=0, le=10080, description="How long a part may fail before you are told.")
    ping_url: str | None = Field(
        None,
        repr=False,
        description="Fetched after each run, for a monitor that notices a dead box. A secret.",
    )

    @field_validator("channels")
    @classmethod
    def _distinct_names(cls, channels: tuple[Channel, ...]) -> tuple[Channel, ...]:
        if len({channel.name for channel in channels}) < len(channels):
            raise ValueError("two channels have the same name; give each its own")
        return channels

    @field_validator("ping_url")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url:
            web_address(url, "https://monitor.example/ping")
        return url


class DaemonConfig(Table):
    interval_minutes: float = Field(30, ge=0.01, le=10080, description="Time between scheduled runs.")
    idle: bool = Field(True, description="Run as soon as mail arrives (IMAP IDLE).")
    stall_minutes: float = Field(  # the limit keeps it below the units' WatchdogSec
        10, gt=0, le=14, description="Stop a run that makes no progress for this long."
    )
