"""The owner's checklist, with the readings that are kept in the home."""

import logging
from pathlib import Path

from kotonia.checklist import Checklist, Owner, parse_checklist
from kotonia.checklist.answers import Answers
from kotonia.checklist.entries import Flag
from kotonia.checklist.wording import say
from kotonia.errors import ConfigError
from kotonia.home import Home, last_good
from kotonia.home.config import Config
from kotonia.home.files import read_text
from kotonia.model import Model
from kotonia.progress import Show, unseen
from kotonia.store.db import Db, get_state, set_state

log = logging.getLogger(__name__)

_DAYS = "checklist days"  # so that "until Friday" does not start again if the readings are deleted


def load_checklist(
    home: Home,
    config: Config,
    db: Db | None = None,
    model: Model | None = None,
    file: Path | None = None,
    show: Show = unseen,
) -> Checklist:
    """A `model` reads the lines that have not been read. `file` stands in for HEARTBEAT.md."""
    if not file and not home.checklist.exists():
        raise ConfigError(f"{home.checklist} is missing. `kotonia init` writes a starter.")
    parse_checklist(text := read_text(file or home.checklist))  # refuses a file that is too large
    return read(text, home, config, db, model, show=show)


def read(
    text: str,
    home: Home,
    config: Config,
    db: Db | None,
    model: Model | None = None,
    *,
    tidy: bool = False,
    show: Show = unseen,
) -> Checklist:
    """`tidy` drops the kept answers that this text does not use."""
    owner = Owner(home, config, db)
    known = get_state(db, _DAYS, {}) if db else {}
    answers = Answers(home.readings, owner.today, model, known, show)
    checklist = parse_checklist(text, owner, answers)
    if answers.failure:
        log.warning("Some lines of HEARTBEAT.md wait for the model: %s", answers.failure)
    elif tidy and not checklist.unread:
        answers.forget_unused()
    days = answers.days | (known if checklist.unread else {})
    if db and tidy and days != known:
        set_state(db, _DAYS, days)
    if checklist.entries and not _can_alert(checklist):
        return Checklist((*checklist.entries, Flag(text=home.checklist.name, line=1, reason=say("nothing_alerts"))))
    return checklist


def read_again_if_new(text: str, home: Home, config: Config, db: Db, model: Model) -> None:
    """A better model should not be held to the readings of the one before it."""
    owner = Owner(home, config, db)
    answers = Answers(home.readings, owner.today, model, get_state(db, _DAYS))
    if answers.model_name not in ("", model.name):
        answers.forget_all()
        parse_checklist(text, owner, answers)


def good_text(home: Home) -> tuple[str, str | None]:
    """The text of HEARTBEAT.md, or else the last one that worked, with the mistake."""

    def checked(text: str) -> str:
        if not _can_alert(parse_checklist(text)):
            raise ConfigError(f'{home.checklist} has no items, so nothing would alert. Begin each with "- ".')
        return text

    return last_good.load(home.checklist, checked)


def config_in_force(home: Home, db: Db | None = None) -> tuple[Config, Checklist, str | None]:
    """config.toml with the checklist's settings, that checklist, and any mistake in config.toml. Loads no model."""
    config, mistake = last_good.load_config(home)
    try:
        checklist = read(good_text(home)[0], home, config, db)
    except ConfigError:  # a run reports it
        checklist = Checklist()
    return checklist.applied_to(config), checklist, mistake


def _can_alert(checklist: Checklist) -> bool:
    return bool(checklist.rules or checklist.exact or checklist.tasks or checklist.waiting)
