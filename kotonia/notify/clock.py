"""Times of day in the owner's zone."""

from datetime import UTC, datetime, time, timedelta

from kotonia.home.config import Config


def next_at(clock: time, config: Config, now: datetime) -> datetime:
    """The first moment after now at which the owner's clock shows this time."""
    today = now.astimezone(config.zone).date()
    moments = (datetime.combine(today + timedelta(days), clock, config.zone) for days in range(3))
    return next(moment.astimezone(UTC) for moment in moments if moment.timestamp() > now.timestamp())


def quiet_until(config: Config, now: datetime) -> datetime | None:
    """When the present quiet hours end. None outside them."""
    if not config.notify.quiet_hours:
        return None
    start, end = config.notify.quiet_hours
    clock = now.astimezone(config.zone).time()
    inside = start <= clock < end if start <= end else not end <= clock < start
    return next_at(end, config, now) if inside else None


def local(moment: datetime, config: Config) -> str:
    return f"{moment.astimezone(config.zone):%a %d %b %H:%M %Z}"
