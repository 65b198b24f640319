import pytest

from kotonia.checklist import load, parse_checklist
from kotonia.errors import ConfigError
from kotonia.home import last_good


def both(home):
    (config, config_problem), (text, problem) = last_good.load_config(home), load.good_text(home)
    return config, parse_checklist(text), {"config.toml": config_problem, "HEARTBEAT.md": problem}


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("config.toml", b"language = ja"),
        ("config.toml", b'langauge = "ja"'),
        ("config.toml", None),
        ("config.toml", b""),
        ("config.toml", b"# only a remark"),
        ("config.toml", b'[[accounts]]\nname = "a"\nmaildir = "~Maildir"'),
        ("config.toml", b'[model]\nurl = "http://127.0.0.1:80800/v1"'),
        ("config.toml", b"a = " + b"[" * 2000),
        ("config.toml", b"retention_days = " + b"9" * 5000),
        ("HEARTBEAT.md", b""),
        ("HEARTBEAT.md", b"<!-- never closed\n- Tell me about geese."),
        ("HEARTBEAT.md", bytes(range(256))),
        ("HEARTBEAT.md", None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_edit_keeps_the_last_good_file(home, name, edit):
    home.config.write_text('language = "ja"')
    home.checklist.write_text("- Tell me about bills.")
    assert both(home)[2] == {"config.toml": None, "HEARTBEAT.md": None}
    path = home.root / name
    path.unlink() if edit is None else path.write_bytes(edit)
    config, checklist, problems = both(home)
    assert (config.language, [rule.text for rule in checklist.rules]) == ("ja", ["Tell me about bills."])
    assert [part for part, error in problems.items() if error] == [name]
    assert name in problems[name]


def test_with_no_good_version_it_is_an_error(home):
    home.config.write_text("language = ja")
    with pytest.raises(ConfigError, match="not valid TOML"):
        both(home)


def test_the_copy_is_private_and_follows_good_edits(home):
    for text in ('language = "ja"', 'language = "en"'):
        home.config.write_text(text)
        both(home)
    copy = home.root / ".last-good" / "config.toml"
    assert (copy.read_text(), copy.stat().st_mode & 0o777) == ('language = "en"', 0o600)
