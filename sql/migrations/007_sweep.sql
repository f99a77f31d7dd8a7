-- Capture and the sweep say what changed: see event.Event.Changed. Capture also says by how much the
-- digests of each key have moved, so that the sweep does not report the change again.
ALTER TABLE tidelta.outbox ADD changed text, ADD tracked bigint, ADD digests bigint[], ADD details bigint[];

-- The tables that are being swept: a row for each changes.Tracked.
CREATE TABLE tidelta.sweep (
    tracked   bigint PRIMARY KEY,
    name      text NOT NULL,
    due_since timestamptz -- when a write was noticed that the sweep has not got through
);

-- Each run of 32 keys as the sweep last saw it.
CREATE TABLE tidelta.sweep_bucket (
    tracked  bigint,
    bucket   bigint,     -- key >> 5
    version  bigint,     -- moves with any write to the bucket's rows
    places   smallint[], -- key & 31; NULL while only the version is known
    digests  bigint[],
    details  bigint[],
    versions integer[],  -- of each key
    PRIMARY KEY (tracked, bucket)
);

-- What capture has reported of a bucket since then, once it has left the outbox.
CREATE TABLE tidelta.sweep_captured (
    tracked   bigint,
    bucket    bigint,
    outbox_id bigint,
    places    smallint[] NOT NULL,
    digests   bigint[] NOT NULL,
    details   bigint[] NOT NULL,
    PRIMARY KEY (tracked, bucket, outbox_id)
);

-- The sweep replaces the watch on the small tables, and cannot tell what has changed since that last
-- looked. It takes its first look before any rebuild starts, so a rebuild leaves no gap.
UPDATE tidelta.target
SET stale_since = coalesce(stale_since, clock_timestamp()), stale_reason = coalesce(nullif(stale_reason, ''), 'tidelta was upgraded')
WHERE state IN ('incoming', 'serving');
DROP TABLE tidelta.fingerprint;
ALTER TABLE tidelta.installation DROP watched, DROP was_captured;
UPDATE tidelta.barrier SET role = 'sweep' WHERE role = 'watcher';
