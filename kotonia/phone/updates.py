"""Which of Telegram's updates are the owner's own, and what they say. Only that user in their own chat counts."""

from typing import Any

from kotonia.notify.buttons import ITEM_ACTIONS, Signer
from kotonia.notify.telegram import Telegram
from kotonia.store.phone import PhoneMessage
from kotonia.trust import Untrusted

Json = dict[str, Any]


def author(message: Json) -> int | None:
    """The user who sent it, if that was in their private chat with the bot."""
    user, chat = message.get("from", {}).get("id"), message.get("chat", {})
    return user if chat.get("type") == "private" and chat.get("id") == user else None


def owners_press(update: Json, service: Telegram) -> Json | None:
    query = update.get("callback_query", {})
    user, chat = query.get("from", {}).get("id"), query.get("message", {}).get("chat", {}).get("id")
    return query if user == chat == service.owner else None


def owners_message(update: Json, service: Telegram, signer: Signer, channel: str) -> PhoneMessage | None:
    message = update.get("message", {})
    if author(message) != service.owner:
        return None
    if is_others(message):
        return PhoneMessage(channel, "", forwarded=True)
    text, replied = message.get("text", ""), message.get("reply_to_message", {})
    if is_others(replied):
        return PhoneMessage(channel, text, about_text=Untrusted(replied.get("text") or replied.get("caption") or ""))
    # An alert's buttons say which mail it is about. Its words could be made to name another.
    keys = [key for row in replied.get("reply_markup", {}).get("inline_keyboard", []) for key in row]
    found = filter(None, (signer.read(key.get("callback_data")) for key in keys))
    about = dict.fromkeys(press.item for press in found if press.action in ITEM_ACTIONS)
    return PhoneMessage(channel, text, about_mail=tuple(about))


def is_others(message: Json) -> bool:
    """Whether its words are someone else's: it is forwarded, or another bot wrote it."""
    return "forward_origin" in message or "via_bot" in message
