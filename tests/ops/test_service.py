import re
import subprocess

import pytest

from kotonia.errors import ConfigError
from kotonia.home import Home, bundled
from kotonia.home.config import Config, parse_config
from kotonia.ops import service
from testkit.parts import program


def analyze(*arguments):
    done = subprocess.run([program("systemd-analyze"), *arguments], capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_the_units_verify_without_a_warning(tmp_path):
    home = Home(tmp_path / 'my "100%" $HOME')
    config = parse_config('[[notify.channels]]\nurl_credential = "push"', home)
    written = service.install(home, config, force=False)
    assert f'"--home" "{tmp_path}/my \\"100%%\\" $$HOME"\n' in written.read_text()
    assert "\nLoadCredential=push:" in written.read_text()
    assert analyze("verify", written) == (0, "")
    assert analyze("verify", *bundled("systemd").glob("*.service")) == (0, "")


def test_the_system_unit_is_hardened():
    _, report = analyze("security", "--offline=true", bundled("systemd") / "kotonia.service")
    assert float(re.search(r"Overall exposure level for \S+ ([\d.]+)", report)[1]) <= 2.5


def test_an_edited_unit_is_replaced_only_by_force(home):
    path = service.install(home, Config(), force=False)
    service.install(home, Config(), force=False)
    path.write_text("# mine")
    with pytest.raises(ConfigError, match="--force"):
        service.install(home, Config(), force=False)
    assert "Type=notify" in service.install(home, Config(), force=True).read_text()


def test_install_explains_lingering_and_copies_no_secret(home, kotonia, monkeypatch):
    monkeypatch.setenv("PUSH", "tgram://hunter2")
    home.config.write_text('[[notify.channels]]\nurl_env = "PUSH"')
    said = kotonia("service", "install").stdout
    assert "enable-linger" in said and "will not see $PUSH" in said
    assert "hunter2" not in said + service.unit_path().read_text()
