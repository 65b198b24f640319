-- All but the last column repeat what is in it, for finding it.
CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    mail_id INTEGER REFERENCES mail ON DELETE CASCADE,
    sender TEXT,
    kind TEXT NOT NULL,
    day TEXT,
    closed TEXT,
    changed REAL NOT NULL,      -- the time of its last step
    item TEXT NOT NULL          -- the whole Item, as JSON
);
CREATE INDEX items_mail ON items (mail_id);
CREATE INDEX items_sender ON items (sender);
CREATE INDEX items_closed ON items (closed, changed);
CREATE INDEX items_changed ON items (changed);
CREATE INDEX items_event ON items (day) WHERE kind = 'event';

-- Each mail that stands for an item, with the number of the fact that does.
CREATE TABLE item_mail (
    item_id INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    mail_id INTEGER NOT NULL REFERENCES mail ON DELETE CASCADE,
    fact INTEGER,
    PRIMARY KEY (item_id, mail_id)
) WITHOUT ROWID;
CREATE INDEX item_mail_mail ON item_mail (mail_id);

-- A step that quotes a mail is forgotten with it.
CREATE TABLE steps (
    item_id INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    mail_id INTEGER REFERENCES mail ON DELETE CASCADE,
    what TEXT NOT NULL,
    step TEXT NOT NULL          -- the whole Step, as JSON
);
CREATE INDEX steps_item ON steps (item_id);
CREATE INDEX steps_mail ON steps (mail_id);

CREATE TABLE followed (
    mail_id INTEGER PRIMARY KEY REFERENCES mail ON DELETE CASCADE,
    stale INTEGER NOT NULL DEFAULT 1,     -- something has happened to it that its items do not show yet
    itemized INTEGER NOT NULL DEFAULT 0,  -- its facts have become items
    tries INTEGER NOT NULL DEFAULT 0      -- left, to compare it with earlier items
);
CREATE INDEX followed_stale ON followed (mail_id) WHERE stale;
CREATE INDEX followed_tries ON followed (mail_id) WHERE tries;

ALTER TABLE alerts ADD COLUMN item_id INTEGER REFERENCES items ON DELETE SET NULL;  -- of a reminder
ALTER TABLE alerts ADD COLUMN reason TEXT;
ALTER TABLE alerts ADD COLUMN latest REAL;  -- quiet hours may not hold it past this
CREATE INDEX alerts_item ON alerts (item_id) WHERE item_id NOTNULL;

-- One row for each push that counts against a channel's day, and for each source of its mail.
CREATE TABLE pushes (channel TEXT NOT NULL, source TEXT NOT NULL, at REAL NOT NULL);
CREATE INDEX pushes_source ON pushes (channel, source, at);

-- From here on, loops and the facts of cards become items.
CREATE TEMP TABLE last_run AS SELECT coalesce(max(finished), (SELECT max(arrived) FROM mail), 0) AS at FROM runs;

-- Each judged or followed mail, with the newest mail that has taken over from it.
CREATE TEMP TABLE chain AS
WITH RECURSIVE taken (mail_id, head) AS (
    SELECT mail_id, mail_id FROM verdicts UNION SELECT mail_id, mail_id FROM loops WHERE mail_id NOTNULL
    UNION SELECT mail_id, later FROM taken JOIN sequels ON earlier = head AND relation = 'updates'
    WHERE head NOT IN (SELECT id FROM loops WHERE kept)
)
SELECT mail_id, head, max(arrived) FROM taken JOIN mail ON id = head GROUP BY mail_id;
CREATE INDEX temp.chain_head ON chain (head);

CREATE TEMP TABLE said AS
SELECT head, mail_id, arrived, key AS number, json_extract(value, '$.type') AS kind, value AS fact
FROM chain JOIN cards USING (mail_id) JOIN mail ON mail.id = mail_id, json_each(card, '$.facts')
WHERE json_extract(value, '$.type') IN ('owed', 'ask', 'event')
    AND mail_id NOT IN (SELECT mail_id FROM verdicts WHERE json_extract(verdict, '$.forged'));
DELETE FROM said WHERE kind = 'owed' AND head IN (SELECT later FROM sequels WHERE relation = 'ends');
CREATE INDEX temp.said_head ON said (head, kind, arrived);

CREATE TEMP TABLE heads AS
SELECT head, mail.arrived, account, sender, subject, verdicts.due, loops.id NOTNULL AS alerted,
    coalesce(opened, mail.arrived) AS since, remind, coalesce(done, 0) AS done, raised, reminded, kept,
    count(*) - 1 AS earlier, json_extract(verdict, '$.forged') IS 1 AS warned,
    json_extract(parsed, '$.bulk') IS NULL AND json_extract(parsed, '$.automatic') IS NULL AS personal,
    json_extract(verdict, '$.asks_reply') IS 1 AS verdict_asks,
    max(json_extract(card, '$.asks') IS 1 AND json_extract(card, '$.kind') NOT IN ('marketing', 'news')) AS card_asks
FROM chain JOIN mail ON mail.id = head LEFT JOIN verdicts ON verdicts.mail_id = head LEFT JOIN loops ON loops.id = head
LEFT JOIN cards ON cards.mail_id = chain.mail_id GROUP BY head;
CREATE INDEX temp.heads_head ON heads (head);

-- The newest mail's facts of each kind; else a person's request; else the alert alone.
CREATE TEMP TABLE drafts AS
SELECT head, kind, iif(mail_id = head, number, NULL) AS number, fact FROM said JOIN heads USING (head)
WHERE said.arrived = (SELECT max(arrived) FROM said AS other WHERE (other.head, other.kind) = (said.head, said.kind))
    AND (kind != 'ask' OR alerted OR personal)
    AND (kind != 'event' OR mail_id NOT IN (SELECT earlier FROM sequels WHERE relation = 'moves'));
INSERT INTO drafts SELECT head, 'ask', -1, '{}' FROM heads
WHERE personal AND card_asks AND NOT warned AND head NOT IN (SELECT head FROM drafts WHERE kind != 'event');
INSERT INTO drafts SELECT head, 'alert', NULL, '{}' FROM heads WHERE alerted AND head NOT IN (SELECT head FROM drafts);
CREATE INDEX temp.drafts_head ON drafts (head);

CREATE TEMP TABLE made AS
SELECT (SELECT id FROM last_id) + row_number() OVER (ORDER BY head, drafts.rowid) AS id, heads.*, kind, number, fact,
    CASE WHEN warned OR kind = 'event' THEN NULL WHEN fact = '{}' THEN due ELSE coalesce(json_extract(fact, '$.due'), (
        SELECT json_extract(older.fact, '$.due') AS day FROM said AS older
        WHERE (older.head, older.kind) = (heads.head, drafts.kind) AND older.mail_id != heads.head AND day NOTNULL
        ORDER BY older.arrived DESC
    )) END AS day,
    coalesce(json_extract(fact, '$.amount'), (
        SELECT json_extract(older.fact, '$.amount') AS amount FROM said AS older
        WHERE (older.head, older.kind) = (heads.head, drafts.kind) AND older.mail_id != heads.head AND amount NOTNULL
        ORDER BY older.arrived DESC
    )) AS amount,
    NULL AS closed
FROM drafts JOIN heads USING (head);
UPDATE made SET closed = CASE
    WHEN done = 1 THEN 'done'
    WHEN kept THEN iif(done, 'lapsed', NULL)
    WHEN head IN (SELECT mail_id FROM feedback WHERE NOT wanted) THEN 'noise'
    WHEN head IN (SELECT earlier FROM sequels WHERE relation = 'ends') AND NOT (kind = 'event' AND EXISTS (
        SELECT 1 FROM drafts WHERE drafts.head = made.head AND drafts.kind = 'owed'
        UNION ALL SELECT 1 FROM sequels JOIN cards ON mail_id = later
        WHERE earlier = made.head AND json_extract(card, '$.kind') = 'receipt'
    )) THEN 'ended'
    WHEN alerted AND NOT done THEN NULL
    WHEN kind = 'owed' AND max(arrived, coalesce(0 + strftime('%s', day), 0)) > (SELECT at FROM last_run) - 45 * 86400 THEN NULL
    WHEN kind = 'ask' AND NOT alerted
        AND max(arrived, coalesce(0 + strftime('%s', day), 0)) > (SELECT at FROM last_run) - 14 * 86400 THEN NULL
    ELSE 'lapsed'
END;
DELETE FROM made WHERE closed = 'lapsed' AND NOT alerted AND kind != 'event';
CREATE INDEX temp.made_head ON made (head);

INSERT INTO items
SELECT id, head, sender, kind, coalesce(day, substr(json_extract(fact, '$.start'), 1, 10)), closed, since, json_object(
    'id', id, 'kind', kind, 'mail_id', head, 'account', account, 'day', day, 'amount', json(amount),
    'what', json(coalesce(json_extract(fact, '$.what'), json_object('raw', subject))),
    'quote', json(coalesce(json_extract(fact, '$.quote'), '{}')),
    'start', json_extract(fact, '$.start'), 'reference', json(json_extract(fact, '$.reference')),
    'called_off', json_extract(fact, '$.called_off') IS 1, 'doubtful', json_extract(fact, '$.doubtful') IS 1,
    'since', strftime('%Y-%m-%dT%H:%M:%fZ', since, 'unixepoch'),
    'arrived', strftime('%Y-%m-%dT%H:%M:%fZ', arrived, 'unixepoch'),
    'snoozed', strftime('%Y-%m-%dT%H:%M:%SZ', iif(closed IS NULL, remind, NULL), 'unixepoch'),
    'siblings', json((SELECT json_group_array(kind) FROM made AS other WHERE other.head = made.head AND other.id != made.id)),
    'alerted', alerted, 'earlier', earlier, 'kept', kept IS 1 AND closed IS NULL, 'closed', closed,
    'asks_reply', NOT warned AND (kind = 'ask' AND personal OR kind = 'alert' AND verdict_asks),
    -- What was not to come before the upgrade does not come after it.
    'reminded', json((SELECT json_group_array(reason) FROM (
        SELECT 'due' AS reason WHERE reminded OR day < date((SELECT at FROM last_run), 'unixepoch', '-1 day')
        UNION ALL SELECT 'request' WHERE raised OR done OR NOT verdict_asks
    )))
) FROM made;
INSERT INTO items
SELECT id, NULL, NULL, 'reminder', NULL, nullif(iif(done = 2, 'lapsed', iif(done, 'done', '')), ''), opened, json_object(
    'id', id, 'kind', 'reminder', 'what', json_object('raw', text), 'alerted', 1,
    'since', strftime('%Y-%m-%dT%H:%M:%fZ', opened, 'unixepoch'),
    'arrived', strftime('%Y-%m-%dT%H:%M:%fZ', opened, 'unixepoch'),
    'snoozed', strftime('%Y-%m-%dT%H:%M:%SZ', remind, 'unixepoch'),
    'closed', nullif(iif(done = 2, 'lapsed', iif(done, 'done', '')), '')
) FROM loops WHERE mail_id IS NULL;
UPDATE last_id SET id = max(id, coalesce((SELECT max(id) FROM made), 0));

INSERT INTO item_mail SELECT id, mail_id, iif(mail_id = head, number, NULL) FROM made JOIN chain USING (head);
INSERT OR IGNORE INTO item_mail SELECT id, sequels.earlier, NULL FROM made JOIN sequels ON later = head
WHERE kind = 'event' AND relation = 'moves';
UPDATE sequels SET relation = 'updates' WHERE relation = 'moves';
INSERT INTO steps SELECT id, mail_id, 'opened', json_object(
    'what', 'opened', 'by', iif(mail_id, 'kotonia', 'owner'), 'at', json_extract(item, '$.since')
) FROM items;

-- Replies, filing and threads are for the first look to find.
INSERT INTO followed (mail_id, stale, itemized)
SELECT mail_id, mail_id IN (
    SELECT head FROM made WHERE closed IS NULL OR closed = 'lapsed' AND since > (SELECT at FROM last_run) - 45 * 86400
), coalesce((SELECT json_extract(card, '$.facts') NOTNULL FROM cards WHERE cards.mail_id = chain.mail_id), 0) FROM chain;

-- A reminder's key is "reminder:LOOP:" and then "due", "request", "event" or the time that the owner chose.
UPDATE alerts SET reason = CASE
    WHEN key GLOB '*:due*' THEN 'due' WHEN key GLOB '*:request' THEN 'request' WHEN key GLOB '*:event*' THEN 'event'
    ELSE 'chosen'
END, item_id = coalesce(
    (SELECT min(item_id) FROM item_mail WHERE item_mail.mail_id = alerts.mail_id),
    (SELECT id FROM items WHERE id = CAST(substr(key, 10) AS INTEGER))
) WHERE kind = 'reminder';

DROP TABLE last_run;
DROP TABLE chain;
DROP TABLE said;
DROP TABLE heads;
DROP TABLE drafts;
DROP TABLE made;
DROP TRIGGER alerts_loop;
DROP TABLE loops;
DROP TABLE facts;

CREATE TRIGGER verdicts_stale AFTER INSERT ON verdicts BEGIN
    INSERT INTO followed (mail_id) SELECT new.mail_id WHERE new.mail_id NOT IN (SELECT mail_id FROM followed);
    UPDATE followed SET stale = 1 WHERE mail_id = new.mail_id;
END;
CREATE TRIGGER cards_stale AFTER INSERT ON cards BEGIN
    UPDATE followed SET stale = 1 WHERE mail_id = new.mail_id;
END;
CREATE TRIGGER flags_stale AFTER UPDATE OF seen, answered ON mail
WHEN (new.seen, new.answered) != (old.seen, old.answered) BEGIN
    UPDATE followed SET stale = 1 WHERE mail_id = new.id;
END;
CREATE TRIGGER places_stale AFTER UPDATE OF gone, mail_id ON places BEGIN
    UPDATE followed SET stale = 1 WHERE mail_id = new.mail_id;
END;
CREATE TRIGGER replies_stale AFTER INSERT ON mail_references WHEN (SELECT outgoing FROM mail WHERE id = new.mail_id) BEGIN
    UPDATE followed SET stale = 1 WHERE mail_id IN (SELECT id FROM mail WHERE message_id = new.message_id);
END;
