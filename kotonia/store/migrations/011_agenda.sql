ALTER TABLE mail ADD COLUMN starred INTEGER NOT NULL DEFAULT 0;
ALTER TABLE mail ADD COLUMN thread TEXT;  -- the provider's id of the conversation
CREATE INDEX mail_thread ON mail (thread) WHERE thread IS NOT NULL;

-- The message has left this folder.
ALTER TABLE places ADD COLUMN gone INTEGER NOT NULL DEFAULT 0;

-- What a later mail does to an earlier one's matter: ends, updates, moves (its event alone) or separate.
CREATE TABLE sequels (
    earlier INTEGER NOT NULL REFERENCES mail ON DELETE CASCADE,
    later INTEGER NOT NULL REFERENCES mail ON DELETE CASCADE,
    relation TEXT NOT NULL,
    PRIMARY KEY (earlier, later)
) WITHOUT ROWID;
CREATE INDEX sequels_later ON sequels (later);

-- The model's reading of the owner's own mail: whether it asks for an answer.
CREATE TABLE sent_readings (mail_id INTEGER PRIMARY KEY REFERENCES mail ON DELETE CASCADE, awaits INTEGER NOT NULL);

-- What the owner has told Kotonia not to learn from their use: a mail's id, or a person's address.
CREATE TABLE unlearned (what TEXT PRIMARY KEY) WITHOUT ROWID;

-- A vector for each passage of a mail, one signed byte a dimension.
CREATE TABLE meanings (mail_id INTEGER PRIMARY KEY REFERENCES mail ON DELETE CASCADE, vectors BLOB NOT NULL);

-- The day as the owner's zone had it when the card was made.
CREATE INDEX cards_event ON cards (substr(json_extract(card, '$.event'), 1, 10));
CREATE INDEX cards_due ON cards (json_extract(card, '$.due'));

-- Alerts that were open before there were cards now wait for one.
INSERT OR IGNORE INTO cards SELECT mail_id, NULL FROM loops JOIN verdicts USING (mail_id) WHERE NOT done;
