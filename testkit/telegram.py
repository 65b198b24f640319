"""A stand-in for Telegram's Bot API on loopback. What it takes and what it sends are checked against the schema."""

import itertools
import json
import threading
import time
import tomllib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from testkit.parts import wait_for

SCHEMA = tomllib.loads((Path(__file__).parent / "bot_api.toml").read_text())
TOKEN, OWNER, STRANGER = "777:a-bots_secret", 42, 43
BOT = {"id": 777, "is_bot": True, "first_name": "Kotonia", "username": "my_kotonia_bot"}


def check(value, kind):
    if kind.startswith("Array of "):
        assert isinstance(value, list), kind
        for each in value:
            check(each, kind.removeprefix("Array of "))
    elif fields := SCHEMA.get(kind):
        assert {name for name in fields if not fields[name].endswith("?")} <= value.keys() <= fields.keys(), value
        for name, inner in value.items():
            check(inner, fields[name].rstrip("?"))
    elif kind not in SCHEMA:
        assert type(value) is {"Integer": int, "String": str, "Boolean": bool}[kind], (value, kind)


class Telegram:
    def __init__(self):
        self.sent, self.calls, self.toasts, self.faults = [], [], [], []
        self.refusals = {}  # method: the errors to answer its next calls with
        self.waiting, self.update_ids, self._serial = [], itertools.count(5000), itertools.count(1)

    def toml(self, home):
        (home.root / "bot-token").write_text(TOKEN)
        keys = f'name = "tg"\nurl = "{self.url}"\ntoken_file = "bot-token"\ntelegram_user = {OWNER}\n'
        return "[[notify.channels]]\n" + keys

    def message(self, text, user=OWNER, chat=None, **fields):
        where = {"id": chat, "type": "group"} if chat else {"id": user, "type": "private"}
        sender = {"id": user, "is_bot": False, "first_name": "Sam"}
        return {"message_id": next(self._serial), "date": 1, "chat": where, "from": sender, "text": text} | fields

    def write(self, text, **fields):
        self.update(message=(message := self.message(text, **fields)))
        return message

    def forward(self, text):
        return self.write(text, forward_origin={"type": "hidden_user", "date": 1, "sender_user_name": "Someone"})

    def press(self, message, label, user=OWNER):
        """Returns the toast, if there should be one."""
        [key] = [key for row in message["reply_markup"]["inline_keyboard"] for key in row if key["text"] == label]
        query = {"id": str(next(self._serial)), "from": self.message("", user)["from"], "chat_instance": "1"}
        before = len(self.toasts)
        self.update(callback_query=query | {"message": message, "data": key["callback_data"]})
        return wait_for(lambda: self.toasts[before:])[0] if user == OWNER else None

    def update(self, **content):
        check(update := {"update_id": next(self.update_ids)} | content, "Update")
        self.waiting.append(update)

    def said(self, words, seconds=60):
        """The newest message of the bot's that has these words, once there is one."""
        return wait_for(lambda: [each for each in self.sent if words in each["text"]], seconds)[-1]

    def getMe(self):
        return BOT

    def getUpdates(self, offset=0, timeout=0, **_):
        for confirmed in [update for update in self.waiting if update["update_id"] < offset]:
            self.waiting.remove(confirmed)
        until = time.monotonic() + min(timeout, 0.5)
        while not self.waiting and time.monotonic() < until:
            time.sleep(0.01)
        return list(self.waiting)

    def sendMessage(self, chat_id, text, link_preview_options, disable_notification=False, **fields):
        units = len(text.encode("utf-16-le")) // 2
        assert 0 < units <= 4096 and text.strip() and link_preview_options == {"is_disabled": True}
        assert all(0 < entity["offset"] + entity["length"] <= units for entity in fields.get("entities", ()))
        for key in itertools.chain(*fields.get("reply_markup", {}).get("inline_keyboard", ())):
            assert len(key) == 2 and len(key.get("callback_data", "").encode()) <= 64
            assert key.get("url", "https://").startswith("https://")
        self.sent.append(message := self.message(text, chat_id, **fields) | {"from": BOT})
        return message

    def sendChatAction(self, **_):
        return True

    def answerCallbackQuery(self, callback_query_id, text):
        assert len(text) <= 200
        self.toasts.append(text)
        return True

    def answer(self, path, fields):
        _, token, method = path.split("/")
        self.calls.append((method, fields, time.monotonic()))
        if token != f"bot{TOKEN}":
            return {"ok": False, "error_code": 401}
        if self.refusals.get(method):
            return {"ok": False} | self.refusals[method].pop(0)
        try:
            check(fields, method)
            return {"ok": True, "result": getattr(self, method)(**fields)}
        except Exception as error:
            self.faults.append(error)
            return {"ok": False, "error_code": 400}


@contextmanager
def telegram():
    service = Telegram()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            answer = service.answer(self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            with suppress(OSError):  # the client has ended
                self.send_response(answer.get("error_code", 200))
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        service.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield service
        finally:
            server.shutdown()
    assert service.faults == []
