"""How well the owner's model judges labelled mail."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kotonia.checklist import Checklist, Owner, parse_checklist
from kotonia.checklist.answers import Answers
from kotonia.errors import ConfigError
from kotonia.home import Home
from kotonia.home.config import Config, load_config
from kotonia.home.files import read_text
from kotonia.mail.mime import parse_file
from kotonia.model import Model
from kotonia.store.verdicts import Verdict
from kotonia.text.sentences import is_japanese
from kotonia.triage.judge import Case, Judge
from kotonia.triage.weights import weights_for

LABELS = {"wanted": True, "unwanted": False}


@dataclass(frozen=True)
class Judged:
    file: Path
    checklist: str
    language: str
    wanted: bool
    verdict: Verdict
    seconds: float
    tokens: int
    due: str | None = None  # the right due date, if wanted.json gives one

    @property
    def has_its_due(self) -> bool:
        card = self.verdict.card
        return bool(card and self.due in [str(fact.due) for fact in card.of()])


def labelled_folders(root: Path) -> list[Path]:
    """`root` if it holds wanted/ or unwanted/, else those of its subfolders that do."""
    for folders in ([root], sorted(root.glob("*/"))):
        if found := [folder for folder in folders if _files(folder)]:
            return found
    raise ConfigError(f"{root} holds no labelled mail. Put .eml files in its subfolders wanted/ and unwanted/.")


def evaluate(folder: Path, owner: Home, config: Config, model: Model) -> Iterator[Judged]:
    """A folder with a HEARTBEAT.md stands in for the home, with its own memory files and any config.toml."""
    home = Home(folder) if Home(folder).checklist.exists() else owner.require()
    config = load_config(home) if home.config.exists() else config
    judge = Judge(model, home, config, read_checklist(home, config, model), weights=weights_for(model.name, owner))
    judge.prepare()
    files, dues = _files(folder), _dues(folder)
    mails = [parse_file(file) for file, _ in files]
    started, tokens = time.perf_counter(), model.tokens
    verdicts = list(judge.judge_each([Case(mail) for mail in mails]))
    for at, (mail, verdict) in enumerate(zip(mails, verdicts, strict=True)):
        if dues.get(files[at][0]) and (verdict.card or verdict.alert) and not mail.unreadable:  # as after the push
            verdicts[at] = judge.completed(Case(mail), verdict)
    cost = (time.perf_counter() - started) / len(mails), round((model.tokens - tokens) / len(mails))
    for (file, wanted), mail, verdict in zip(files, mails, verdicts, strict=True):
        language = "ja" if is_japanese(mail.subject.raw + mail.text.raw) else "en"
        yield Judged(file, folder.name, language, wanted, verdict, *cost, dues.get(file))


def read_checklist(home: Home, config: Config, model: Model) -> Checklist:
    """Nothing is written to the folder."""
    owner = Owner(home, config)
    answers = Answers(None, owner.today, model)
    checklist = parse_checklist(read_text(home.checklist), owner, answers)
    if answers.failure:
        raise answers.failure
    return checklist


def figures(results: Sequence[Judged]) -> Iterator[dict[str, object]]:
    """A row for each checklist in English, then one for all of them in each language."""
    english = [result for result in results if result.language == "en"]
    for name in dict.fromkeys(result.checklist for result in english):
        yield _row(name, [result for result in english if result.checklist == name])
    for language in ("en", "ja"):
        if group := [result for result in results if result.language == language]:
            yield _row("all", group)


def auc(wanted: Sequence[float], others: Sequence[float]) -> float | None:
    """The chance that a wanted mail outscores an unwanted one."""
    wins = [(one > other) + (one == other) / 2 for one in wanted for other in others]
    return round(sum(wins) / len(wins), 3) if wins else None


def _row(checklist: str, results: Sequence[Judged]) -> dict[str, object]:
    wanted = [result.verdict for result in results if result.wanted]
    others = [result.verdict for result in results if not result.wanted]
    found, false = sum(verdict.alert for verdict in wanted), sum(verdict.alert for verdict in others)
    dated = [result for result in results if result.due]
    return {
        "checklist": checklist,
        "language": results[0].language,
        "wanted": len(wanted),
        "found": found,
        "recall": round(found / len(wanted), 3) if wanted else None,
        "unwanted": len(others),
        "false_alerts": false,
        "false_rate": round(false / len(others), 3) if others else None,
        "auc": auc([verdict.score for verdict in wanted], [verdict.score for verdict in others]),
        "due_dates": len(dated),
        "due_right": sum(result.has_its_due for result in dated),
        "quoted": sum(result.verdict.quoted for result in results),
        "seconds_per_mail": round(sum(result.seconds for result in results) / len(results), 2),
        "tokens_per_mail": round(sum(result.tokens for result in results) / len(results)),
    }


def _files(folder: Path) -> list[tuple[Path, bool]]:
    return [
        (file, wanted)
        for name, wanted in LABELS.items()
        for file in sorted((folder / name).glob("[!.]*"))
        if file.is_file()
    ]


def _dues(folder: Path) -> dict[Path, str | None]:
    if not (path := folder / "wanted.json").exists():
        return {}
    try:
        return {folder / name: labels.get("due") for name, labels in json.loads(read_text(path)).items()}
    except (ValueError, AttributeError) as error:
        raise ConfigError(f'{path} must be JSON like {{"wanted/01.eml": {{"due": "2027-01-15"}}}}.') from error
