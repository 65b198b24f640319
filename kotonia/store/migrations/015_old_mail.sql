-- Mail that came before Kotonia looked, and is read when catching up.
CREATE TABLE old_mail (
    mail_id INTEGER PRIMARY KEY REFERENCES mail ON DELETE CASCADE,
    rank INTEGER NOT NULL,      -- the least is read first
    waits INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX old_mail_waiting ON old_mail (rank) WHERE waits;
