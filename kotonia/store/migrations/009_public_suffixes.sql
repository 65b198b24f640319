-- Organisations are now told apart by the Public Suffix List. `party` and `brand` are those of text/domains.py.
CREATE TEMP TABLE regrouped AS
WITH addresses (id, address) AS (
    SELECT mail.id, json_extract(value, '$.raw') FROM mail, json_each(parsed, '$.recipients') WHERE outgoing
    UNION ALL SELECT id, sender FROM mail WHERE NOT outgoing
    UNION ALL SELECT id, '@' || json_extract(parsed, '$.list_id.raw') FROM mail WHERE NOT outgoing
)
SELECT id, party(address), brand(address), name FROM addresses CROSS JOIN correspondents ON mail_id = id
WHERE NOT instr(party, '@') AND substr(rtrim(address, '.'), -length(party) - 1) IN ('@' || party, '.' || party);
DELETE FROM correspondents WHERE NOT instr(party, '@');
INSERT OR IGNORE INTO correspondents SELECT * FROM regrouped;
DROP TABLE regrouped;
