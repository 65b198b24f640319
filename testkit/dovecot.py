"""A real Dovecot on loopback, which logs the commands that it receives. Any user logs in with PASSWORD."""

import contextlib
import functools
import grp
import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from imapclient import imap_utf7

from kotonia.home.config.accounts import Account
from testkit.parts import free_port, listening, program, wait_for

PASSWORD = "open-sesame"

_LETTERS = {"\\Draft": "D", "\\Flagged": "F", "\\Answered": "R", "\\Seen": "S", "\\Deleted": "T"}
_SETTINGS = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
ssl = no
mail_uid = {uid}
mail_gid = {gid}
auth_failure_delay = 0
auth_username_chars =
first_valid_uid = 1
mail_fsync = never
mail_max_userip_connections = 100
mailbox_idle_check_interval = 1 secs
rawlog_dir = {root}/commands
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""
_DIALECTS = {  # 2.4 renamed many settings, and its file must start with the version
    "2.3": {
        "start": """
mail_home = {root}/mail/%u
mail_location = maildir:~/Maildir
userdb {{
  driver = static
}}
passdb {{
  driver = static
  mechanisms = plain
  args = password={password}
}}
""",
        "tls": "ssl = yes\nssl_cert = <{0}\nssl_key = <{1}\n",
        "oauth": "passdb {{\ndriver = oauth2\nmechanisms = xoauth2\nargs = {root}/oauth2.conf\n}}\n",
    },
    "2.4": {
        "start": """dovecot_config_version = 2.4.0
dovecot_storage_version = 2.4.0
mail_home = {root}/mail/%{{user}}
mail_driver = maildir
mail_path = ~/Maildir
userdb static {{
}}
passdb static {{
  password = {password}
}}
""",
        "tls": "ssl = yes\nssl_server_cert_file = {0}\nssl_server_key_file = {1}\n",
        "oauth": "oauth2 {{\nintrospection_mode = get\nintrospection_url = {url}\n}}\n",
    },
}
_WITHOUT_ROOT = "default_internal_user = {0}\ndefault_login_user = {0}\ndefault_internal_group = {1}\n"


@functools.cache
def dialect():
    version = subprocess.check_output([program("dovecot"), "--version"], text=True)
    return _DIALECTS["2.3" if version.startswith("2.3") else "2.4"]


class Dovecot:
    """Mail goes straight into the Maildir, so the command log holds only what Kotonia sent."""

    def __init__(self, root, password, settings):
        self.root, self.password = root, password
        self.port, self.tls_port = free_port(), free_port()
        self._owner = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        self._serial = itertools.count(1)
        self._process = None
        ids = {"uid": self._owner.pw_uid, "gid": self._owner.pw_gid}
        text = (dialect()["start"] + _SETTINGS).format(**vars(self), **ids) + settings
        if os.getuid():
            text += _WITHOUT_ROOT.format(self._owner.pw_name, grp.getgrgid(self._owner.pw_gid).gr_name)
        (root / "dovecot.conf").write_text(text, encoding="utf-8")
        (root / "password").write_text(password, encoding="utf-8")
        (root / "password").chmod(0o600)
        self._make(root / "commands")
        self.folder("INBOX")

    def start(self):
        command = [program("dovecot"), "-F", "-c", self.root / "dovecot.conf"]
        self._process = subprocess.Popen(command, start_new_session=True)
        wait_for(lambda: self._process.poll() is not None or listening(self.port))
        assert self._process.poll() is None, "Dovecot did not start"

    def stop(self):
        if self._process:
            self._kill(self._children())  # they would outlive the master, and it would wait for them
            self._process.kill()
            self._process.wait()
            self._process = None
            wait_for(lambda: not listening(self.port))
            (self.root / "run" / "master.pid").unlink(missing_ok=True)

    def accept_tokens(self, url):
        """Restart with XOAUTH2. Dovecot asks that URL, with a token appended, whose it is."""
        self.stop()
        (self.root / "oauth2.conf").write_text(f"tokeninfo_url = {url}\n")
        with (self.root / "dovecot.conf").open("a") as file:
            file.write("auth_mechanisms = plain xoauth2\n" + dialect()["oauth"].format(root=self.root, url=url))
        self.start()

    def drop_connections(self):
        if self._process:
            self._kill([pid for pid in self._children() if _command_of(pid) == "imap"])

    def folder(self, name, user="sam"):
        """The folder's directory, made if need be."""
        inbox = self.root / "mail" / user / "Maildir"
        path = inbox if name == "INBOX" else inbox / f".{imap_utf7.encode(name).decode()}"
        for part in ("tmp", "new", "cur"):
            self._make(path / part)
        return path

    def deliver(self, raw, folder="INBOX", flags=(), date=None, user="sam"):
        """`date` becomes the INTERNALDATE. Returns the file."""
        path = self.folder(folder, user)
        name = f"{int(time.time())}.M{next(self._serial):06}.test"
        draft = path / "tmp" / name
        draft.write_bytes(raw)
        os.chown(draft, self._owner.pw_uid, self._owner.pw_gid)
        if date:
            os.utime(draft, (date.timestamp(), date.timestamp()))
        letters = "".join(sorted(_LETTERS[flag] for flag in flags))
        return draft.rename(path / "cur" / f"{name}:2,{letters}" if flags else path / "new" / name)

    def new_uidvalidity(self, folder="INBOX"):
        """Lose the index, as a restore does: the server numbers the same messages afresh."""
        self.drop_connections()
        for pattern in ("dovecot-uidlist*", "dovecot.index*", "dovecot.list.index*"):
            for file in self.folder(folder).glob(pattern):
                file.unlink(missing_ok=True)

    def commands(self):
        """Every line that clients have sent after logging in, without its time and tag."""
        logs = sorted((self.root / "commands").glob("*.in"))
        lines = [line for log in logs for line in log.read_text(errors="replace").splitlines()]
        return [line.split(" ", 2)[-1] for line in lines]

    def account(self, **changes):
        return Account(**self._keys(changes))

    def account_toml(self, **changes):
        keys = self._keys(changes).items()
        return "\n[[accounts]]\n" + "".join(f"{key} = {value!r}\n" for key, value in keys if value is not None)

    def _keys(self, changes):
        keys = {"name": "personal", "host": "127.0.0.1", "port": self.port, "security": "none"}
        return keys | {"username": "sam", "password_file": str(self.root / "password")} | changes

    def _make(self, path):
        if not path.exists():
            self._make(path.parent)
            path.mkdir(exist_ok=True)
            os.chown(path, self._owner.pw_uid, self._owner.pw_gid)

    def _children(self):
        """The master has a session of its own, so its session id marks every process that it started."""
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.getsid(int(entry.name)) == self._process.pid:
                    found.append(int(entry.name))
        return found

    def _kill(self, pids):
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        wait_for(lambda: not any(map(_command_of, pids)))


def _command_of(pid):
    """Empty for a process that has ended."""
    try:
        return Path(f"/proc/{pid}/cmdline").read_text().partition("\0")[0].split(" ")[0].rpartition("/")[2]
    except OSError:
        return ""


@contextlib.contextmanager
def dovecot(password=PASSWORD, settings=""):
    """`settings` are further lines of dovecot.conf."""
    program("dovecot")
    root = Path(tempfile.mkdtemp(prefix="dovecot-"))  # not pytest's folder, which only its owner may enter
    root.chmod(0o755)
    server = Dovecot(root, password, settings)
    try:
        server.start()
        yield server
    finally:
        server.stop()
        shutil.rmtree(root, ignore_errors=True)


@pytest.fixture
def server():
    with dovecot() as running:
        yield running
