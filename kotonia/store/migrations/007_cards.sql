CREATE TABLE cards (
    mail_id INTEGER PRIMARY KEY REFERENCES mail ON DELETE CASCADE,
    card TEXT                   -- the whole Card, as JSON; NULL while a mail that code judged waits for one
);
CREATE INDEX cards_waiting ON cards (mail_id) WHERE card IS NULL;

-- What the model said of each mail and rule, so that no question is asked twice.
CREATE TABLE answers (
    mail_id INTEGER NOT NULL REFERENCES mail ON DELETE CASCADE,
    prompt TEXT NOT NULL,       -- a hash of the model's name and the whole prompt
    odds REAL NOT NULL,
    PRIMARY KEY (mail_id, prompt)
) WITHOUT ROWID;
