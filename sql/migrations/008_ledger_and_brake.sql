-- An index gets a new ledger_key whenever it may hold what the ledger does not know of, as after a restore.
CREATE SEQUENCE tidelta.ledger_key AS integer;
ALTER TABLE tidelta.target
    ADD ledger_key integer NOT NULL DEFAULT nextval('tidelta.ledger_key'),
    ADD empty_at   bigint NOT NULL DEFAULT 0; -- a ticket at which it held nothing, if it has had its key since

-- What each index holds of each id. It only saves writes, so it is kept out of the shop's write-ahead log,
-- and a crash of the database empties it. The row (0, 0) is the floor: no lower ticket may claim.
CREATE UNLOGGED TABLE tidelta.ledger (
    source_id  bigint,
    ticket     bigint NOT NULL,                -- the highest that has claimed the id
    ledger_key integer,
    confirmed  boolean NOT NULL DEFAULT false, -- the documents behind digests are searchable
    digests    bytea NOT NULL DEFAULT '',      -- 8 bytes for each _id, present or absent
    superseded bytea,                          -- the confirmed digests that this claim replaced; NULL for the first claim
    PRIMARY KEY (ledger_key, source_id)
) WITH (fillfactor = 80);
INSERT INTO tidelta.ledger (ledger_key, source_id, ticket) VALUES (0, 0, 0);

ALTER TABLE tidelta.history
    ADD unwritten bigint[] NOT NULL DEFAULT '{}', -- the ids that needed no write
    ADD deferred  bigint[] NOT NULL DEFAULT '{}'; -- those that the brake stopped

-- The stores for which the brake has stopped something.
CREATE TABLE tidelta.brake (
    store_id    bigint PRIMARY KEY,
    harm        jsonb, -- why the store is held; NULL until it is known to be harmed too much
    since       timestamptz NOT NULL DEFAULT clock_timestamp(),
    deferred_at timestamptz NOT NULL DEFAULT clock_timestamp() -- of the latest write that was stopped
);

-- The ids whose writes were stopped. One that is released is reported again, and stays here until a batch has
-- dealt with it. If it is granted, it passes the brake that once.
CREATE TABLE tidelta.deferred (
    kind       text,
    source_id  bigint,
    store_id   bigint, -- 0: any
    state      text NOT NULL CHECK (state IN ('deferred', 'released', 'granted')),
    since      timestamptz NOT NULL DEFAULT clock_timestamp(),
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (kind, source_id, store_id)
);
CREATE INDEX ON tidelta.deferred (changed_at) WHERE state <> 'deferred';

-- The things that reported changes have lately harmed or tried to, so that a load that comes in parts is judged as a whole.
CREATE TABLE tidelta.harmed (
    store_id  bigint,
    kind      text,
    source_id bigint,
    listing   bytea,            -- the fields of a displayable document before the first harm
    live      boolean NOT NULL, -- the latest harm came in the live lane
    harmed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (store_id, kind, source_id)
);
CREATE INDEX ON tidelta.harmed (store_id, kind, live, harmed_at);

INSERT INTO tidelta.barrier (role) VALUES ('brake');
DELETE FROM tidelta.notice WHERE topic = 'healing';
