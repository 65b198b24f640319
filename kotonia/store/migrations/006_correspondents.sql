-- Who has written, and whom the owner has written to, under the keys that the sender check looks up.
CREATE TABLE correspondents (
    mail_id INTEGER NOT NULL REFERENCES mail ON DELETE CASCADE,
    party TEXT NOT NULL,        -- an organisation's domain, or a whole address at a public provider
    brand TEXT NOT NULL,        -- the skeleton of the domain's first label
    name TEXT NOT NULL,         -- the skeleton of the display name
    PRIMARY KEY (mail_id, party)
) WITHOUT ROWID;
CREATE INDEX correspondents_party ON correspondents (party);
CREATE INDEX correspondents_brand ON correspondents (brand, party);
CREATE INDEX correspondents_name ON correspondents (name, party);
