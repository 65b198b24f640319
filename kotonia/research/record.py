"""What research did and found. Code writes all of it but a finding's words."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import date

from kotonia.trust import Untrusted, defang, line


@dataclass(frozen=True)
class WebSource:
    url: str  # from a search result or a grounding record, never from a model's text
    verified: bool
    text: Untrusted = field(repr=False)  # the part of it that concerns the subject, one entry a line


@dataclass(frozen=True)
class Note:
    """What stage one wrote about one source."""

    source: WebSource
    text: Untrusted


@dataclass(frozen=True)
class Finding:
    key: str  # the same in every run, however the model words it
    subject: str | None
    day: date | None
    text: Untrusted
    sources: tuple[WebSource, ...]

    def as_json(self) -> dict[str, object]:
        sources = [{"url": each.url, "verdict": "ok" if each.verified else "unverifiable"} for each in self.sources]
        return {"key": self.key, "subject": self.subject, "date": self.day, "text": line(self.text), "sources": sources}


@dataclass
class ToolLog:
    """One subject's tool calls: the only evidence that a search was made."""

    subject: str
    tries: int = 0
    searches: list[Untrusted] = field(default_factory=list)
    answered: int = 0  # searches that an engine answered, if only with nothing
    read: list[str] = field(default_factory=list)
    dropped_sources: dict[str, str] = field(default_factory=dict)  # URL: why
    dropped_findings: list[str] = field(default_factory=list)  # why; their words go nowhere
    tokens: int = 0
    failure: str | None = None  # why nothing could be retrieved

    def summary(self) -> str:
        dropped = "".join(f"; dropped {defang(_shown(url))} ({why})" for url, why in self.dropped_sources.items())
        return (
            f"tries {self.tries}, searches {len(self.searches)}, pages read {len(self.read)}, "
            f"tokens {self.tokens}, findings dropped {len(self.dropped_findings)}{dropped}"
        )


@dataclass(frozen=True)
class Research:
    question: str
    findings: tuple[Finding, ...]  # in date order, the undated last
    logs: tuple[ToolLog, ...]

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(finding.key for finding in self.findings))

    @property
    def links(self) -> tuple[str, ...]:
        """The URLs in the report that were verified."""
        return tuple(dict.fromkeys(s.url for finding in self.findings for s in finding.sources if s.verified))

    @property
    def failures(self) -> dict[str, str]:
        """The subjects that could not be retrieved, with the cause."""
        return {log.subject: log.failure for log in self.logs if log.failure}

    def without(self, known: Collection[str]) -> "Research":
        """Only what is new, given the keys that were reported before."""
        old = {finding.subject or self.question for finding in self.findings if finding.key in known}
        return replace(
            self,
            findings=tuple(finding for finding in self.findings if finding.key not in known),
            logs=tuple(log for log in self.logs if log.subject not in old),
        )

    def report(self) -> Untrusted:
        lines = []
        for finding in self.findings:
            lead = "".join(f"{part}  " for part in (finding.day, finding.subject) if part)
            lines.append(f"- {_shown(lead)}{': ' if lead else ''}{defang(line(finding.text))}")
            lines += [f"  {s.url}{'' if s.verified else ' (unverifiable)'}" for s in finding.sources]
        found = {finding.subject or self.question for finding in self.findings}
        for log in self.logs:
            if log.failure:
                lines.append(f"Nothing could be retrieved for {_shown(log.subject)}: {defang(log.failure)}.")
            elif log.subject not in found:
                outcome = "could be confirmed" if log.dropped_findings else "found"
                lines.append(f"Nothing {outcome} for {_shown(log.subject)} (pages read: {len(log.read)}).")
        return Untrusted("\n".join(lines) or "Nothing new.")

    def as_json(self) -> dict[str, object]:
        return {
            "question": self.question,
            "findings": [finding.as_json() for finding in self.findings],
            "failures": self.failures,
            "tries": sum(log.tries for log in self.logs),
            "searches": [line(query) for log in self.logs for query in log.searches],
            "tokens": sum(log.tokens for log in self.logs),
            "dropped_sources": [
                {"url": _shown(url), "reason": why} for log in self.logs for url, why in log.dropped_sources.items()
            ],
            "dropped_findings": [why for log in self.logs for why in log.dropped_findings],
        }


def _shown(text: str) -> str:
    return line(Untrusted(text))
