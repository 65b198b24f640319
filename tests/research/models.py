import json
import re

from testkit.scripted import NO, YES, ScriptedModel, asked

INVENTED = "https://prtimes.example/main/html/rd/p/000000000.000000000.html"


def reads_entries(messages, options):
    """Each event is the person's own, and is called off only if the entry says "cancelled"."""
    return NO if asked(messages) == "Called off:" and "cancelled" not in messages[-2].content else YES


def faithful():
    """Copies the page into its notes, and each line of the notes into a finding."""

    def answer(messages, schema):
        text = re.findall(r"<\w+ \d+>\n(.*?)\n</", messages[-1].content, re.DOTALL)[-1]
        findings = [{"what": line, "date": ""} for line in text.splitlines()]
        return json.dumps({"findings": findings}) if schema else text

    return ScriptedModel(answer, reads_entries)


def claiming(what, date):
    """Says this, whatever it is shown, and cites a source of its own making."""
    findings = json.dumps({"findings": [{"what": what, "date": date, "source": INVENTED}]})
    return ScriptedModel(
        lambda _, schema: findings if schema else f"{what} on {date}. Source: {INVENTED}", reads_entries
    )
