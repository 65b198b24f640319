import os
import re
import subprocess

import pytest

from kotonia.errors import ConfigError, DeliveryError
from kotonia.home.config import Config, parse_config
from kotonia.home.config.notify import Channel
from kotonia.notify.channels import open_channel, send_now, send_test
from kotonia.notify.message import MAX_BYTES, Push
from testkit.parts import program
from testkit.push import APPRISE_WARNS, ntfy

pytestmark = APPRISE_WARNS


def config_for(**channel):
    return Config.model_validate({"notify": {"channels": [channel]}})


def test_real_ntfy_takes_the_longest_push_as_text(tmp_path):
    push = Push("請求書", '請求\n"' * (MAX_BYTES // 8), urgent=True)
    with ntfy(tmp_path) as server:
        assert send_now([Channel(url=server.url)], push) == []
        [message] = server.messages()
    assert (message["title"], message["message"], message["priority"]) == (push.title, push.body, 5)


def test_real_ntfy_with_a_token(tmp_path, monkeypatch):
    access = {"auth-file": str(tmp_path / "users.db"), "auth-default-access": "deny-all"}
    with ntfy(tmp_path, **access) as server:

        def admin(command, *arguments):
            line = [program("ntfy"), command, "--config", server.config, *arguments]
            done = subprocess.run(line, env=os.environ | {"NTFY_PASSWORD": "x"}, capture_output=True, text=True)
            return done.stdout + done.stderr

        admin("user", "add", "--role=admin", "sam")
        token = re.search(r"tk_\w+", admin("token", "add", "sam"))[0]
        config = config_for(url=server.url, token_env="TOKEN")
        monkeypatch.setenv("TOKEN", "tk_" + "0" * 29)
        [error] = send_test(config)
        assert "refused access" in error and "tk_" not in error and "secret-topic" not in error
        monkeypatch.setenv("TOKEN", token)
        assert send_test(config) == []
        assert len(server.messages(Authorization=f"Bearer {token}")) == 1


def test_telegram_previews_are_off_even_if_the_url_asks(phone, monkeypatch):
    monkeypatch.setattr("apprise.plugins.telegram.NotifyTelegram.notify_url", f"http://{phone.host}/bot")
    channel = open_channel(Channel(url="tgram://123456789:abcdefg_hijklmnop/42?preview=yes"))
    channel.send(Push("a & b", "1 < 2"))
    [sent] = phone.taken
    assert sent["disable_web_page_preview"] is True
    assert "1 &lt; 2" in sent["text"].replace("&nbsp;", " ")
    assert not channel.may_preview


def test_discord_embeds_are_off(phone, monkeypatch):
    monkeypatch.setattr("apprise.plugins.discord.NotifyDiscord.notify_url", f"http://{phone.host}/hook")
    channel = open_channel(Channel(url=f"discord://{'1' * 24}/{'t' * 64}"))
    channel.send(Push("Title", "Text"))
    assert phone.taken[0]["flags"] & 4
    assert channel.limit < 2000


def test_slack_cannot_switch_previews_off_so_it_gets_no_links(phone, monkeypatch):
    monkeypatch.setattr("apprise.plugins.slack.NotifySlack.webhook_url", f"http://{phone.host}/services")
    channel = open_channel(Channel(url="slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ"))
    channel.send(Push("Title", "Some text"))
    assert "Some text" in str(phone.taken)
    assert channel.may_preview


@pytest.mark.parametrize(
    "url",
    [
        "nonsense://hunter2",
        "hunter2",
        "http://{host}/hunter2 x",
        "tgram://hunter2",
        "mailto://sam:hunter2@{host}",
        "sendgrid://hunter2:sam@home.example",
        "mailgun://sam@home.example/hunter2",
    ],
)
def test_a_bad_url_is_an_error_that_does_not_quote_it(url, phone, monkeypatch):
    monkeypatch.setenv("PUSH", url.format(host=phone.host))
    with pytest.raises(DeliveryError, match="URL") as raised:
        open_channel(Channel(url_env="PUSH"))
    assert "hunter2" not in str(raised.value)


def test_a_mail_service_is_refused_as_such():
    with pytest.raises(DeliveryError, match="never sends mail"):
        open_channel(Channel(url="sendgrid://key:sam@home.example"))


def test_a_missing_secret_is_named():
    assert "Cannot get its URL" in send_test(config_for(url_env="NOT_SET"))[0]


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ('[notify]\nquiet_hours = "late"', "22:00-07:00"),
        ('[notify]\nquiet_hours = "10pm-7am"', "24-hour"),
        ("[notify]\ndigest_at = 18", "24-hour"),
        ('[notify]\nping_url = "hunter2"', "https://"),
        ('[[notify.channels]]\nurl = "hunter2"', "ntfy.sh/TOPIC"),
        ('[[notify.channels]]\nurl = "http://a/b"\nreply_url = "hunter2"', "ANOTHER-TOPIC"),
        ('[[notify.channels]]\nurl = "tgram://hunter2"\nreply_url = "http://a/b"', "only with an ntfy url"),
        ("[[notify.channels]]\ntelegram_user = 5", "token_file"),
        ('[[notify.channels]]\nname = "x"', "set one of url"),
        ('[[notify.channels]]\nurl = "a://b"\ntoken = "hunter2"', "token_env"),
        ('[[notify.channels]]\nurl = "a://b"\n[[notify.channels]]\nurl = "a://c"', "same name"),
    ],
)
def test_config_mistakes_name_the_fix(home, text, fix):
    with pytest.raises(ConfigError) as raised:
        parse_config(text, home)
    assert fix in str(raised.value) and "hunter2" not in str(raised.value)


def test_the_push_command(home, phone, kotonia):
    assert "no such channel" in kotonia("push").stderr
    home.config.write_text(f'[[notify.channels]]\nurl = "{phone.url}"')
    assert kotonia("push", "Hello", "--channel", "phone").stdout == "Sent to phone.\n"
    assert phone.taken[0]["message"] == "Hello"
