ALTER TABLE tidelta.sweep
    ADD scanned_at timestamptz, -- when the last scan began whose buckets have all been compared
    ADD removals   text,        -- changes.Counters.Removals at the last scan
    ADD counted_at timestamptz; -- every write before this shows in those

ALTER TABLE tidelta.sweep_bucket ADD members bigint; -- moves when a row joins or leaves one of the bucket's keys

-- Keys that were worked on, and between which times the database was read for them.
CREATE TABLE tidelta.receipt (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    subject        text NOT NULL,
    action         text NOT NULL,
    changed        text NOT NULL,
    cause          text NOT NULL,        -- of its recheck
    keys           bigint[] NOT NULL,
    began_at       timestamptz NOT NULL, -- of the work, or of its latest recheck
    oldest_running bigint NOT NULL,      -- every lower transaction id had ended by then
    ended_at       timestamptz NOT NULL DEFAULT clock_timestamp(),
    doubted        boolean NOT NULL,     -- a recheck is due
    rechecks       integer NOT NULL DEFAULT 0
);
CREATE INDEX ON tidelta.receipt (ended_at);
CREATE INDEX ON tidelta.receipt (id) WHERE doubted;

-- A stretch of time in which a table may have been in a state that no scan saw.
CREATE TABLE tidelta.doubt (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    since      timestamptz NOT NULL,
    until      timestamptz NOT NULL DEFAULT clock_timestamp(),
    last_write bigint,                       -- the transaction that ended that state, if it is known
    applied    boolean NOT NULL DEFAULT false -- the receipts that it covers have been marked
);
CREATE INDEX ON tidelta.doubt (until);
CREATE INDEX ON tidelta.doubt (id) WHERE NOT applied;
