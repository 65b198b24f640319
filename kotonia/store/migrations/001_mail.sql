-- Times are Unix seconds throughout.
CREATE TABLE last_id (id INTEGER NOT NULL);
INSERT INTO last_id VALUES (0);

CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE mail (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    gmail_id TEXT UNIQUE,
    account TEXT NOT NULL,
    folder TEXT NOT NULL,
    arrived REAL NOT NULL,
    outgoing INTEGER NOT NULL,  -- found in the Sent folder
    seen INTEGER NOT NULL,
    answered INTEGER NOT NULL,
    pending INTEGER NOT NULL,   -- waits for a verdict
    attempts INTEGER NOT NULL DEFAULT 0,
    -- Filled in when the mail is read.
    message_id TEXT,
    sender TEXT,
    sender_name TEXT,
    subject TEXT,
    parsed TEXT                 -- the whole Mail, as JSON
);
CREATE INDEX mail_pending ON mail (arrived) WHERE pending;
CREATE INDEX mail_arrived ON mail (arrived);
CREATE INDEX mail_message_id ON mail (message_id);
CREATE INDEX mail_sender ON mail (sender);
CREATE INDEX mail_sender_name ON mail (sender_name COLLATE NOCASE, sender);

-- The bytes of mail that is fetched and not yet read.
CREATE TABLE unread (mail_id INTEGER PRIMARY KEY REFERENCES mail ON DELETE CASCADE, raw BLOB NOT NULL);

-- Which messages each mail replies to.
CREATE TABLE mail_references (
    mail_id INTEGER NOT NULL REFERENCES mail ON DELETE CASCADE,
    message_id TEXT NOT NULL,
    PRIMARY KEY (mail_id, message_id)
) WITHOUT ROWID;
CREATE INDEX mail_references_target ON mail_references (message_id);

CREATE TABLE verdicts (
    mail_id INTEGER PRIMARY KEY REFERENCES mail ON DELETE CASCADE,
    judged REAL NOT NULL,
    alert INTEGER NOT NULL,
    score REAL NOT NULL,
    due TEXT,                   -- an ISO date
    verdict TEXT NOT NULL       -- the whole Verdict, as JSON
);
CREATE INDEX verdicts_judged ON verdicts (judged);

CREATE TABLE alerts (
    id INTEGER PRIMARY KEY,     -- a mail's first alert has the mail's id
    key TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    created REAL NOT NULL,
    mail_id INTEGER REFERENCES mail ON DELETE CASCADE,
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    urgent INTEGER NOT NULL
);
CREATE INDEX alerts_mail ON alerts (mail_id);

CREATE TABLE feedback (
    mail_id INTEGER PRIMARY KEY REFERENCES mail,
    given REAL NOT NULL,
    wanted INTEGER NOT NULL
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    started REAL NOT NULL,
    finished REAL,              -- NULL while it runs, or if it was killed
    report TEXT                 -- the object that `tick --json` prints
);
