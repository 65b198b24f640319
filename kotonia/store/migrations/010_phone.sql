-- How often a push of this alert was sent and got no answer, so that it may have arrived.
ALTER TABLE outbox ADD COLUMN unanswered INTEGER NOT NULL DEFAULT 0;

-- Each button that has been pressed. A second press changes nothing.
CREATE TABLE presses (
    action TEXT NOT NULL,
    item INTEGER NOT NULL,
    expires INTEGER NOT NULL,
    PRIMARY KEY (item, action, expires)
) WITHOUT ROWID;

-- The owner's messages from Telegram. A row outlives its text, so that a message that comes twice is answered once.
CREATE TABLE phone_messages (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    received REAL NOT NULL,
    message TEXT,               -- NULL once it is answered
    begun INTEGER NOT NULL DEFAULT 0
);
