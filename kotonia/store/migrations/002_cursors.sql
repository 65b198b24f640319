-- How far each folder has been listed.
CREATE TABLE cursors (
    id INTEGER PRIMARY KEY,
    account TEXT NOT NULL,
    folder TEXT NOT NULL,
    watched INTEGER NOT NULL,   -- a folder that was only indexed starts afresh when it comes to be watched
    origin TEXT NOT NULL,       -- the server and user, or the Maildir's path
    position TEXT NOT NULL,     -- only the source can read it
    horizon REAL NOT NULL,      -- where the first look-back began
    checked REAL NOT NULL,
    UNIQUE (account, folder, watched)
);

-- Every message that a folder was seen to hold. A row outlives its mail: when the folder is renumbered,
-- the dates tell the mail that was there before from the mail that is new.
CREATE TABLE places (
    cursor_id INTEGER NOT NULL REFERENCES cursors ON DELETE CASCADE,
    key TEXT NOT NULL,          -- a UID, or a Maildir name without its flags
    arrived REAL,               -- NULL until a new message is fetched
    due REAL,                   -- when to fetch it; NULL once that is done, and for old mail
    failures INTEGER NOT NULL DEFAULT 0,
    mail_id INTEGER REFERENCES mail ON DELETE SET NULL,
    UNIQUE (cursor_id, key)
);
CREATE INDEX places_due ON places (cursor_id, due) WHERE due IS NOT NULL;
CREATE INDEX places_mail ON places (mail_id) WHERE mail_id IS NOT NULL;
