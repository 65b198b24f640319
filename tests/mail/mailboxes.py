"""What the mailbox tests share: one run's fetching, and a proxy that gives Dovecot other servers' faults."""

import contextlib
import socket
import socketserver
import threading
from datetime import UTC, datetime, timedelta

from kotonia.mail.fetched import parse_fetched
from kotonia.mail.pull import pull
from kotonia.store import mail, verdicts


def ago(**span):
    return datetime.now(UTC) - timedelta(**span)


def fetch(db, home, account, now=None):
    """Pull and give each waiting mail a verdict. Returns those mails by subject, and the errors."""
    pulled = pull(db, home, account, timedelta(days=1), now or datetime.now(UTC))
    new = judge_waiting(db)
    by_subject = {stored.mail.subject.raw: stored for stored in new}
    assert pulled.new == len(new) == len(by_subject)
    return by_subject, pulled.errors


def judge_waiting(db):
    parse_fetched(db)
    new = [mail.get(db, mail_id) for mail_id in mail.pending(db)]
    for stored in new:
        verdicts.save(db, stored.id, stored.mail, verdicts.Verdict(alert=True, score=1))
    return new


def subjects(db, home, account, now=None):
    new, errors = fetch(db, home, account, now)
    assert errors == []
    return sorted(new)


class Quirks:
    """`command(line)` and `answer(line)` rewrite each line on its way; a command may be met by `Reply`."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.command = self.answer = lambda line: line


class Reply(Exception):
    """Answer in the server's place. `TAG` stands for the command's tag; with no text, hang up."""


def refusing(name, answer):
    """A `Quirks.command` that meets every command of that name with this answer."""

    def command(line):
        if name in line.split()[1:3]:
            raise Reply(answer + b"\r\n")
        return line

    return command


@contextlib.contextmanager
def quirky(server):
    quirks = Quirks()

    def answers(upstream, client):
        with contextlib.suppress(OSError), upstream.makefile("rb") as lines:
            for line in lines:
                client.sendall(quirks.answer(line))
            client.shutdown(socket.SHUT_RDWR)

    class Handler(socketserver.StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self):
            with socket.create_connection(("127.0.0.1", server.port)) as up, contextlib.suppress(OSError):
                threading.Thread(target=answers, args=(up, self.request), daemon=True).start()
                for line in self.rfile:
                    try:
                        up.sendall(quirks.command(line))
                    except Reply as reply:
                        if not reply.args:
                            break
                        self.wfile.write(reply.args[0].replace(b"TAG", line.split()[0]))
                up.shutdown(socket.SHUT_RDWR)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        quirks.account = server.account(port=proxy.server_address[1])
        try:
            yield quirks
        finally:
            proxy.shutdown()
