-- The bytes of mail that is fetched and not yet parsed.
ALTER TABLE unread RENAME TO unparsed;

-- What a later mail does to an earlier one's matter: ends, updates or separate.
ALTER TABLE sequels RENAME TO relations;
DROP INDEX sequels_later;
CREATE INDEX relations_later ON relations (later);
