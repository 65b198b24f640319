-- Alerts that delivery has not seen yet. It gives each to the channels that exist at that moment.
CREATE TABLE unaddressed (alert_id INTEGER PRIMARY KEY REFERENCES alerts ON DELETE CASCADE);
CREATE TRIGGER alerts_unaddressed AFTER INSERT ON alerts BEGIN
    INSERT INTO unaddressed VALUES (new.id);
END;

CREATE TABLE outbox (
    alert_id INTEGER NOT NULL REFERENCES alerts ON DELETE CASCADE,
    channel TEXT NOT NULL,      -- its name, never its URL
    attempts INTEGER NOT NULL DEFAULT 0,
    retry REAL,                 -- set by a failure, like `error`
    error TEXT,
    sent REAL,                  -- the receipt; kept for a day, to recognise a flood
    PRIMARY KEY (alert_id, channel)
) WITHOUT ROWID;

-- Pages that research verified. Only these stay clickable in a push.
CREATE TABLE vouched_links (url TEXT PRIMARY KEY, vouched REAL NOT NULL) WITHOUT ROWID;

-- Quiet mail that no digest has covered. A table, not a time, so that a clock change skips none.
CREATE TABLE undigested (mail_id INTEGER PRIMARY KEY REFERENCES mail ON DELETE CASCADE);
CREATE TRIGGER verdicts_undigested AFTER INSERT ON verdicts WHEN NOT new.alert BEGIN
    INSERT OR IGNORE INTO undigested VALUES (new.mail_id);
END;

-- The parts that are failing now.
CREATE TABLE outages (
    part TEXT PRIMARY KEY,
    since REAL NOT NULL,
    error TEXT NOT NULL,
    told INTEGER NOT NULL
) WITHOUT ROWID;
