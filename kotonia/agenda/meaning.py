"""Search by meaning, across languages. Without its model there is no such search, and words still work."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from kotonia.cards.trim import own_words
from kotonia.model.embedder import Embedder, open_embedder
from kotonia.store import meanings, search
from kotonia.store.db import Db
from kotonia.store.search import Query
from kotonia.text.mail import Mail
from kotonia.trust import Untrusted, line

PASSAGES, PASSAGE_BYTES = 4, 600  # of each mail; words are indexed beyond that
ON_THE_WAY = 200  # mails that a run, a search or a question indexes; `kotonia index` does all
RELATED = 0.6  # the least cosine at which a mail is offered
_SCALE = 127  # a vector is stored as one signed byte a dimension
_ROWS = 4096  # multiplied, or checked against a query, at once

Progress = Callable[[list[int]], Iterable[int]]


class Meaning:
    def __init__(self, db: Db, embedder: Embedder) -> None:
        self._db, self.embedder = db, embedder
        self._ids, self._vectors = np.empty(0, np.int64), np.empty((0, embedder.size), np.int8)
        self._loaded = 0  # mails

    def index(self, most: int | None = ON_THE_WAY, shown: Progress = iter) -> int:
        """Newest first. Returns how many are left."""
        missing = meanings.missing(self._db)
        for mail_id in shown(missing[:most]):
            for stored in search.load(self._db, [mail_id]):
                vectors = np.rint(self.embedder.embed(_passages(stored.mail)) * _SCALE).astype(np.int8)
                meanings.save(self._db, mail_id, vectors.tobytes())
        return len(missing) - len(missing[:most])

    def nearest(self, text: str, limit: int, query: Query, least: float = RELATED) -> dict[int, float]:
        """Each mail that meets all of the query but its words, with the cosine of its best passage, nearest first."""
        self._load()
        wanted = self.embedder.embed([text])[0] / _SCALE
        blocks = (self._vectors[start : start + _ROWS] for start in range(0, len(self._ids), _ROWS))
        cosines = np.concatenate([np.empty(0), *(block.astype(np.float32) @ wanted for block in blocks)])
        if query.among is not None:
            cosines[~np.isin(self._ids, list(query.among))] = -1
        ranked = np.argsort(-cosines)[: np.count_nonzero(cosines >= least)]
        found: dict[int, float] = {}
        for start in range(0, len(ranked), _ROWS):
            rows = ranked[start : start + _ROWS]
            allowed = set(search.ids(self._db, replace(query, words="", among=self._ids[rows].tolist())))
            for row in rows:
                if self._ids[row] in allowed:
                    found.setdefault(int(self._ids[row]), float(cosines[row]))
                if len(found) == limit:
                    return found
        return found

    def _load(self) -> None:
        if self._loaded != meanings.count(self._db):
            rows, size = list(meanings.every(self._db)), self.embedder.size
            self._ids = np.repeat([row[0] for row in rows], [len(row[1]) // size for row in rows]).astype(np.int64)
            self._vectors = np.frombuffer(b"".join(row[1] for row in rows), np.int8).reshape(-1, size)
            self._loaded = len(rows)


def open_meaning(db: Db) -> Meaning | None:
    return Meaning(db, embedder) if (embedder := open_embedder()) else None


def _passages(mail: Mail) -> list[str]:
    """Cut by bytes, since a Japanese character says about as much as three letters. Each has the subject."""
    head = f"{line(mail.sender_name or mail.sender, 60)}: {line(mail.subject, 150)}"
    body = line(Untrusted(own_words(mail).text.raw[:10_000]), PASSAGES * PASSAGE_BYTES).encode(errors="replace")
    starts = range(0, min(len(body), PASSAGES * PASSAGE_BYTES) or 1, PASSAGE_BYTES)
    return [f"{head}\n{body[start : start + PASSAGE_BYTES].decode(errors='ignore')}" for start in starts]
