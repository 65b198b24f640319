"""Times of day in the owner's zone."""

from datetime import UTC, datetime, time, timedelta

from kotonia.home.config import Config
from kotonia.home.config.notify import DAYS, QuietTime

_LONGEST_CHAIN = 14


def next_at(clock: time, config: Config, now: datetime) -> datetime:
    """The first moment after now at which the owner's clock shows this time."""
    today = now.astimezone(config.zone).date()
    moments = (datetime.combine(today + timedelta(days), clock, config.zone) for days in range(3))
    return next(moment.astimezone(UTC) for moment in moments if moment.timestamp() > now.timestamp())


def quiet_until(config: Config, now: datetime, account: str | None = None) -> datetime | None:
    """When the present quiet time ends, for the alerts of that account. None outside one."""
    notify = config.notify
    times = [each for each in notify.quiet if not each.account or each.account.casefold() == (account or "").casefold()]
    times += [QuietTime(hours=notify.quiet_hours)] if notify.quiet_hours else []
    until = now
    for _ in range(_LONGEST_CHAIN):  # Friday night runs into the weekend, and that into Sunday night
        until = max((_end(each, config, until) for each in times), default=until)
    return until if until > now else None


def _end(quiet: QuietTime, config: Config, now: datetime) -> datetime:
    """`now` if it is not that quiet time."""
    here = now.astimezone(config.zone)
    start, end = quiet.hours or (time(), time())
    inside = start <= here.time() < end if start <= end else not end <= here.time() < start
    began = here - timedelta(days=here.time() < start)
    if (inside or not quiet.hours) and DAYS[began.weekday()] in (quiet.days or DAYS):
        return next_at(end, config, now)
    return now


def local(moment: datetime, config: Config) -> str:
    return f"{moment.astimezone(config.zone):%a %d %b %H:%M %Z}"
