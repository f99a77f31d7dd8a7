-- These stay unused unless TIDELTA_DELTAS is mirror.

-- How far the source topic has been applied. It changes in the same commit as the mirrored rows.
CREATE TABLE tidelta.mirror (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    revision bigint NOT NULL DEFAULT 0, -- counts commits, so that a former leader cannot add one
    progress jsonb NOT NULL DEFAULT '{}' -- see mirrordb.Progress
);
INSERT INTO tidelta.mirror DEFAULT VALUES;

-- What the leader knows of the connector. It has a row of its own because a large transaction holds that one.
CREATE TABLE tidelta.mirror_health (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    health   jsonb NOT NULL DEFAULT '{}' -- see mirrordb.Health
);
INSERT INTO tidelta.mirror_health DEFAULT VALUES;

-- The rows that the snapshot under way has brought, or that have changed since it began.
CREATE TABLE tidelta.mirror_seen (
    of  text,
    key text,
    PRIMARY KEY (of, key)
);

-- Rows to ask the connector for, because a change came without a large text that it may have altered.
CREATE TABLE tidelta.mirror_wanted (
    id  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    of  text NOT NULL,
    key bigint -- the first column of the table's key; NULL if that is no integer
);

INSERT INTO tidelta.barrier (role) VALUES ('mirror'), ('refresh');
