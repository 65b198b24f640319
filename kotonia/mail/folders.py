"""Folder names: decoding them, finding the configured ones, and recognising Sent and its kind."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from kotonia.errors import MailError
from kotonia.home.config.accounts import Account
from kotonia.text.folding import fold
from kotonia.trust import Untrusted, line

# e.g. sent items
_SENT_NAMES = re.compile(
    r"sent([ -](items|messages|mail))?|送信済み?(トレイ|アイテム|メール)?|送信箱|已发送(邮件)?|보낸 ?편지함"
    r"|gesendet(e (objekte|elemente))?|(éléments |messages )?envoyés|(elementos )?enviados|posta inviata"
    r"|verzonden( items)?|отправленные"
)
_JUNK_NAMES = re.compile(r"junk( e-?mail)?|spam|bulk( mail)?|迷惑メール")  # e.g. spam
# e.g. trash
_SPECIAL_NAMES = re.compile(
    r"drafts?|trash|bin|deleted( items| messages)?|outbox|all mail|下書き|ごみ箱|ゴミ箱|削除済みアイテム|送信トレイ"
)
_SPECIAL_MARKS = {"\\all", "\\drafts", "\\flagged", "\\important", "\\junk", "\\sent", "\\trash"}


@dataclass(frozen=True)
class Folder:
    name: str  # as the owner writes it
    path: str  # as the server or the file system has it
    marks: frozenset[str] = frozenset()  # SPECIAL-USE, in lower case


def readable(name: str) -> str:
    """Undo IMAP's modified UTF-7. Some servers leave a name such as `R&D` unescaped; it stays as it is."""

    def decode(shift: re.Match[str]) -> str:
        return f"+{shift[1].replace(',', '/')}-".encode().decode("utf-7") if shift[1] else "&"

    try:
        name = re.sub(r"&([A-Za-z0-9+,]*)-", decode, name)
    except UnicodeError:
        return line(Untrusted(name))
    return "INBOX" if name.upper() == "INBOX" else line(Untrusted(name))


def find(folders: Sequence[Folder], name: str, key: str = "folders") -> Folder:
    """The folder that the owner means: by its exact name, else whatever the case and the separator."""
    matches = [folder for folder in folders if name in (folder.name, folder.path)]
    matches += [folder for folder in folders if _loosely(folder.name) == _loosely(name)]
    if matches:
        return matches[0]
    names = difflib.get_close_matches(name, [folder.name for folder in folders], 5, 0)
    raise MailError(f'there is no folder "{name}". Correct {key}; the nearest are: {", ".join(names)}.')


def find_sent(folders: Sequence[Folder], account: Account) -> list[Folder]:
    """Each mail client may have made one of its own."""
    if account.sent_folder is not None:
        return [find(folders, account.sent_folder, "sent_folder")] if account.sent_folder else []
    marked = [folder for folder in folders if "\\sent" in folder.marks]
    named = [folder for folder in folders if _SENT_NAMES.fullmatch(_top_level(folder.name))]
    return list(dict.fromkeys(marked + named))


def find_junk(folders: Sequence[Folder]) -> list[Folder]:
    return [each for each in folders if "\\junk" in each.marks or _JUNK_NAMES.fullmatch(_top_level(each.name))]


def unwatched(folders: Sequence[Folder], read: Sequence[Folder]) -> list[str]:
    """The other folders to which a filter might deliver wanted mail. Not Sent, Trash and the like."""
    return [folder.name for folder in folders if folder not in read and not _is_special(folder)]


def _is_special(folder: Folder) -> bool:
    is_named = any(names.fullmatch(_top_level(folder.name)) for names in (_SPECIAL_NAMES, _JUNK_NAMES, _SENT_NAMES))
    return is_named or bool(folder.marks & _SPECIAL_MARKS)


def _loosely(name: str) -> str:
    return fold(name).replace(".", "/")


def _top_level(name: str) -> str:
    return re.sub(r"^(inbox|\[[^]]*\])/", "", _loosely(name))
