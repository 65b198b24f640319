"""Each sentence and command that the manual of commit 0683fc9 shows for chat is planned with no model."""

import pytest

from kotonia.agent.context import Context
from kotonia.agent.plan import plan
from kotonia.home.config import Config
from kotonia.trust import QuietToken
from testkit.factories import NOW
from tests.items import bill, came

SHOWN = {
    "brief": ["What did I miss today?", "見逃したメールは？", "/brief"],
    "missed": ["/missed", "/missed 3"],
    "agenda": ["What is due this week?", "What is on tomorrow?", "/agenda 3"],
    "due": ["/due 3"],
    "bills": ["How much do I owe?", "/bills"],
    "list_mail": ["What came in yesterday?", "/mail 3"],
    "unanswered": ["Whom have I not answered?", "/unanswered 3"],
    "waiting": ["Who am I waiting on?", "/waiting"],
    "show": ["Show me the second one.", "/show 1"],
    "search": ["Find emails about the roof.", "/search roof"],
    "summary": ["Summarise the offsite thread.", "/summary 1"],
    "translate": ["Translate it.", "/translate 1"],
    "alert_reason": ["Why was that one quiet?", "/why 1"],
    "is_genuine": ["/sender 1"],
    "done": ["I paid the water bill.", "/done 3-7", "/done all"],
    "reopen": ["Reopen 12.", "/reopen 12"],
    "snooze": ["Snooze the survey until Monday.", "/snooze 1 Monday"],
    "noise": ["That was noise.", "/noise 1"],
    "important": ["That was important.", "/important 1"],
    "pause": ["Be quiet until 3pm.", "/pause 3pm"],
    "resume": ["/resume"],
    "sync": ["Check my mail.", "/check"],
    "draft": ["Draft a reply to Ada saying I can come.", "/draft 1 yes"],
    "revise": ["Make it shorter.", "/revise shorter"],
    "remember": ["Remember that Maple Court is my landlord.", "/remember a fact"],
    "memory": ["/memory"],
    "remind": ["Remind me on Friday to call Ada.", "/remind Friday call Ada"],
    "cancel": ["Cancel that reminder.", "/cancel 1"],
    "add_rule": ["From now on tell me about school trips.", "/rule Ignore sales"],
    "rules": ["What are my rules?", "/rules"],
    "fetch": ["What does https://pool.example say about prices?", "/fetch https://pool.example"],
    "verify_links": ["/verify https://pool.example"],
    "web_search": ["Search the web for pool hours", "/web pool hours"],
    "research": ["Look up pool hours", "/research pool hours"],
}


@pytest.mark.parametrize("tool", SHOWN)
def test_it_is_that_call(db, home, tool):
    bill(db, "40 GBP"), came(db, "Our survey")
    ctx = Context(db, home, Config(), None, NOW, QuietToken(), "en", unattended=False)
    for words in SHOWN[tool]:
        assert [call.tool.name for call in plan(ctx, words)] == [tool], words
