"""Full-text search over stored mail."""

from kotonia.store.db import Db
from kotonia.text.mail import Mail


def index(db: Db, mail_id: int, mail: Mail) -> None:
    pass
