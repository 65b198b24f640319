-- The rowid is the day of arrival << 32 plus the mail's id. The index is then in date order whatever the order
-- of fetching, so "the newest matches" stops early however common the word is.
CREATE VIRTUAL TABLE mail_search USING fts5(
    subject, sender, body, tokenize = 'porter unicode61 remove_diacritics 2', columnsize = 0
);
CREATE TRIGGER mail_search_delete AFTER DELETE ON mail BEGIN
    DELETE FROM mail_search WHERE rowid = (CAST(old.arrived / 86400 AS INTEGER) << 32) + old.id;
END;

CREATE TABLE approvals (
    id INTEGER PRIMARY KEY,
    call TEXT NOT NULL,         -- the tool and all its arguments, as canonical JSON
    task TEXT NOT NULL,         -- the checklist item that asked; empty for chat
    exposed INTEGER NOT NULL,   -- the model had read mail or a page when it made the call
    state TEXT NOT NULL,        -- pending, once, always, denied, used or revoked
    expires REAL,               -- NULL for a standing approval
    resume INTEGER NOT NULL DEFAULT 0  -- given since the task last ran
);
CREATE INDEX approvals_call ON approvals (call);

CREATE TABLE agent_log (
    id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    origin TEXT NOT NULL,       -- "chat", "owner" or the task
    call TEXT NOT NULL,
    decision TEXT NOT NULL,
    detail TEXT NOT NULL
);

CREATE TABLE exchanges (
    id INTEGER PRIMARY KEY,
    conversation INTEGER NOT NULL,
    at REAL NOT NULL,
    question TEXT NOT NULL,
    answer TEXT NOT NULL
);
CREATE INDEX exchanges_conversation ON exchanges (conversation);
-- An answer quotes the mail that it cites, so it is forgotten with that mail.
CREATE TABLE exchange_mail (
    exchange_id INTEGER NOT NULL REFERENCES exchanges ON DELETE CASCADE,
    mail_id INTEGER NOT NULL REFERENCES mail ON DELETE CASCADE
);
CREATE INDEX exchange_mail_exchange ON exchange_mail (exchange_id);
CREATE INDEX exchange_mail_mail ON exchange_mail (mail_id);
CREATE TRIGGER exchanges_delete AFTER DELETE ON exchange_mail BEGIN
    DELETE FROM exchanges WHERE id = old.exchange_id;
END;
