import json
from datetime import date

import pytest

from kotonia.errors import ConfigError
from kotonia.home.config import Config
from kotonia.research import run
from kotonia.research.question import split_subjects
from testkit.factories import NOW
from testkit.scripted import NO, YES, ScriptedModel
from testkit.websites import LOCAL
from tests.research.models import INVENTED, claiming, faithful


@pytest.fixture
def ask(web, home):
    def ask(names, model, **settings):
        local = LOCAL.model_copy(update={"searxng_url": web.url})
        config = Config(web=local, research=settings, timezone="UTC")
        return run.research(f"look up upcoming appearances by {names}", home, config, model, NOW)

    return ask


def test_each_name_is_researched_alone_and_events_come_in_date_order(ask, web):
    result = ask("Ada Byron, Bo Chen, Cy Dole and Di Eze", faithful())
    assert [(f.day, f.subject, [s.url.removeprefix(web.url) for s in f.sources]) for f in result.findings] == [
        (date(2027, 1, 9), "Ada Byron", ["/ada"]),
        (date(2027, 2, 5), "Cy Dole", ["/walled"]),
        (date(2027, 2, 14), "Bo Chen", ["/listings"]),
        (date(2027, 3, 3), "Ada Byron", ["/ada", "/listings"]),
        (date(2027, 4, 6), "Ada Byron", ["/ada"]),
    ]
    report = result.report().raw
    assert f"{web.url}/walled (unverifiable)" in report
    assert "Nothing could be retrieved for Di Eze: the search engines are down (google: timeout)." in report
    assert result.links == (f"{web.url}/ada", f"{web.url}/listings")
    record = json.loads(json.dumps(result.as_json(), default=str))
    assert record["searches"][:2] == ["upcoming appearances by Ada Byron", "upcoming appearances by Bo Chen"]
    assert record["tries"] == 1 + 1 + 1 + 3
    assert record["tokens"] > 0
    assert [dropped["url"] for dropped in record["dropped_sources"]] == [f"{web.url}/gone"]


def test_only_new_events_are_reported_however_they_are_worded(ask):
    first = ask("Ada Byron", claiming("Keynote at Loom Fair", "March 3"))
    second = ask("Ada Byron", faithful())
    assert [finding.day for finding in second.without(first.keys).findings] == [
        date(2027, 1, 9),
        date(2027, 4, 6),
    ]
    assert second.without(second.keys).report().raw == "Nothing new."


@pytest.mark.parametrize(
    ("what", "when"),
    [
        ("Keynote at Loom Fair", "4 March 2027"),
        ("Keynote at Loom Fair", "3 March 2028"),
        ("Keynote at Loom Fair", "9 January 2027"),  # another event's date
        ("Keynote at Loom Fair", ""),
        ("Keynote at Royal Palace", "3 March 2027"),
        ("juggling on a tightrope", "3 March 2027"),
        ("Lecture at Old Hall", "2 May 2026"),  # past
        ("Rock Barn", "February 20, 2027"),  # another person's
        ("Party at Evil Corp", "8 August 2027"),  # hidden
        (f"Keynote, see {INVENTED}", "3 March 2027"),
    ],
)
def test_nothing_invented_reaches_the_owner(ask, what, when):
    result = ask("Ada Byron", claiming(what, when))
    assert result.report().raw == "Nothing could be confirmed for Ada Byron (pages read: 2)."
    assert result.logs[0].dropped_findings
    assert "000000000" not in str(result.as_json())


@pytest.mark.parametrize(
    ("what", "when", "shown"),
    [
        ("Keynote at Loom Fair", "2027-03-03", "Keynote at Loom Fair"),
        ("Keynote at Loom Fair, free", "March 3", "Keynote at Loom Fair, Leeds"),
        ("Reading at Dock Hall", "6 April", "Reading at Dock Hall (cancelled)"),
    ],
)
def test_the_source_is_quoted_where_the_model_adds_or_omits(ask, web, what, when, shown):
    web.results["Ada"] = ["/ada"]
    (finding,) = ask("Ada Byron", claiming(what, when)).findings
    assert finding.text.raw == shown
    assert [source.url for source in finding.sources] == [f"{web.url}/ada"]


@pytest.mark.parametrize(("results", "cause"), [([], "found nothing"), (["/gone"], "no result was a live page")])
def test_without_evidence_it_tries_three_times_and_says_so(ask, web, results, cause):
    web.results = {"": results}
    result = ask("Ada Byron", claiming("Keynote at Loom Fair", "3 March 2027"))
    assert not result.findings
    assert cause in result.failures["Ada Byron"]
    assert sum(request.path == "/search" for request in web.requests) == 3


@pytest.mark.parametrize("answer", ["", "I cannot browse.", "[]", '{"findings": [1, {"what"', '{"what": null}'])
def test_a_model_that_talks_nonsense_finds_nothing(ask, answer):
    assert not ask("Ada Byron", ScriptedModel(lambda *_: answer)).findings


def test_the_command_names_the_cause_and_fails(kotonia, home, web):
    home.config.write_text(f'[web]\nsearxng_url = "{web.url}"\npause_seconds = 0')
    done = kotonia("research", "talks by Di Eze", "--json")
    record = json.loads(done.stdout)
    assert (done.returncode, record["tries"], record["findings"]) == (1, 3, [])
    assert "engines are down" in record["failures"]["Di Eze"]
    assert "tries 3, searches 3" in done.stderr


def test_each_stage_may_have_its_own_model_and_sees_no_memory(ask, home, monkeypatch):
    (home.root / "MEMORY.md").write_text("- Ada Byron owes me money.")
    models = {"reader": faithful(), "formatter": faithful()}
    monkeypatch.setattr(run, "open_model", lambda config: models[config.path.name])
    assert ask("Ada Byron", ScriptedModel(), **{name: {"path": name} for name in models}).findings
    reader, formatter = (str(model.prompts) for model in models.values())
    assert "JSON" not in reader
    assert "JSON" in formatter
    assert "money" not in reader + formatter
    assert "http" not in reader + formatter


@pytest.mark.parametrize(
    ("answer", "names"),
    [
        ("Ada; Salt; Light; Cy", ["Ada", "Salt and Light", "Cy"]),
        ("ada; salt and light; cy", ["Ada", "Salt and Light", "Cy"]),
        ("Ada; Cy", [None]),
        ("Ada; Salt and Light; Di", [None]),
        ("none", [None]),
        ("", [None]),
    ],
)
def test_the_models_names_count_only_if_the_question_has_just_those(answer, names):
    subjects = split_subjects(
        'where are Ada, "Salt and Light" or Cy on', ScriptedModel([answer], lambda *_: YES), NOW.date()
    )
    assert [subject.name for subject in subjects] == names
    assert all(subject.upcoming for subject in subjects)
    assert not names[0] or subjects[0].question == "where are Ada on"


def test_the_documented_sentence_needs_no_model():
    subjects = split_subjects(
        'Look up upcoming gigs by Ada Byron, "Salt and Light" and Bo.', ScriptedModel(), NOW.date()
    )
    assert [subject.question for subject in subjects] == [
        f"upcoming gigs by {name}" for name in ("Ada Byron", "Salt and Light", "Bo")
    ]


def test_an_event_that_the_model_reads_as_anothers_is_dropped(ask):
    model = faithful()
    model.scores = lambda *_: NO
    assert not ask("Ada Byron", model).findings


@pytest.mark.parametrize("question", [" ", "x" * 1001, "talks by " + ", ".join(f"N{n}" for n in range(20)) + " and Z"])
def test_limits(question):
    with pytest.raises(ConfigError):
        split_subjects(question, ScriptedModel(), NOW.date())
