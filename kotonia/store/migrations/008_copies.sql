-- The hashes of judged mail that retention has deleted, so that moving it to another folder brings no second alert.
CREATE TABLE forgotten (digest TEXT PRIMARY KEY) WITHOUT ROWID;

-- Stored mail that has turned up in a further account, until a run has held that account's rules against it.
CREATE TABLE copies (
    mail_id INTEGER NOT NULL REFERENCES mail ON DELETE CASCADE,
    account TEXT NOT NULL,
    PRIMARY KEY (mail_id, account)
) WITHOUT ROWID;
