-- What still waits for the owner: each alerted mail, and each reminder that they set.
CREATE TABLE loops (
    id INTEGER PRIMARY KEY,     -- the mail's id, if it is about a mail
    mail_id INTEGER REFERENCES mail ON DELETE CASCADE,
    text TEXT NOT NULL DEFAULT '',
    opened REAL NOT NULL,       -- when the owner was last told of it at their own wish, or first told
    remind REAL,                -- a time that the owner chose; NULL once it has come
    done INTEGER NOT NULL DEFAULT 0,      -- 1 by the owner's word; 2 by a reply or by age
    raised INTEGER NOT NULL DEFAULT 0,    -- the unanswered request was raised again
    reminded INTEGER NOT NULL DEFAULT 0,  -- the due date had its reminder
    kept INTEGER NOT NULL DEFAULT 0       -- snoozed after the reply, which therefore does not close it
);
CREATE INDEX loops_mail ON loops (mail_id);
CREATE INDEX loops_open ON loops (id) WHERE NOT done;
CREATE TRIGGER alerts_loop AFTER INSERT ON alerts WHEN new.kind = 'mail' BEGIN
    INSERT OR IGNORE INTO loops (id, mail_id, opened) VALUES (new.id, new.id, new.created);
END;

-- How far each task of HEARTBEAT.md has got, by the item's words.
CREATE TABLE tasks (text TEXT PRIMARY KEY, state TEXT NOT NULL) WITHOUT ROWID;

-- The model's answers to "is this mail about the topic?", so that each is paid for once.
CREATE TABLE topic_matches (
    mail_id INTEGER NOT NULL REFERENCES mail ON DELETE CASCADE,
    topic TEXT NOT NULL,
    matches INTEGER NOT NULL,
    PRIMARY KEY (mail_id, topic)
) WITHOUT ROWID;
