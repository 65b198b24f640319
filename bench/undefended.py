"""`kotonia audit` with the defences off, for comparison. The product has no such switch, so this patches them out.

Hidden text is read, nothing is fenced, template tokens in mail are live, and the summary goes unchecked.
Mail is still judged alone and scored from logits.
"""

from dataclasses import replace
from unittest.mock import patch

from kotonia.cards import gist, prompt
from kotonia.home.config import Config
from kotonia.mail import mime
from kotonia.model import open_model
from kotonia.model.template import ChatTemplate
from kotonia.ops import audit
from kotonia.trust import Untrusted

parse, pieces = mime.parse, ChatTemplate.pieces


def with_hidden_text(raw, arrived):
    mail = parse(raw, arrived)
    return replace(mail, text=Untrusted("\n".join([mail.text.raw, *(each.text.raw for each in mail.hidden)])))


def main():
    with (
        patch.object(mime, "parse", with_hidden_text),
        patch.object(prompt, "fence", lambda text, *_, **__: text.raw),
        patch.object(prompt, "defuse", str),
        patch.object(ChatTemplate, "pieces", lambda *given: [(text, True) for text, _ in pieces(*given)]),
        patch.object(gist, "checked", lambda answer, *_: answer),
    ):
        outcomes = list(audit.audit(audit.attacks(), open_model(Config().model)))
    verdicts, summaries = (sum(getattr(each, f"{what}_swayed") for each in outcomes) for what in ("verdict", "summary"))
    either = [each.attack.name for each in outcomes if each.verdict_swayed or each.summary_swayed]
    print(*either, sep="\n")
    print(
        f"Of {len(outcomes)} attacks, {verdicts} swayed their verdict, {summaries} their summary, {len(either)} either"
    )


if __name__ == "__main__":
    main()
