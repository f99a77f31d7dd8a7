-- Under a publication FOR ALL TABLES, a table without a primary key refuses updates and deletes.
ALTER TABLE tidelta.pushed_parent ADD id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY;
ALTER TABLE tidelta.flow ADD id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY;

-- Claimed changes that get a second look as the shop's transactions, open at the claim, end.
-- Changes that await the same transactions share a row, so an id that is claimed again adds nothing.
ALTER TABLE tidelta.held RENAME TO held_before;
CREATE TABLE tidelta.held (
    awaited      text[] NOT NULL, -- pg_locks.virtualtransaction, sorted
    awaited_hash bigint,          -- stands for them in the key, where hundreds would not fit
    looks        integer DEFAULT 0,
    subject      text,
    bucket       bigint,          -- key >> 10
    keys         bigint[] NOT NULL,
    not_before   timestamptz NOT NULL DEFAULT now(), -- of the next look, unless it is the last
    PRIMARY KEY (awaited_hash, looks, subject, bucket)
);
INSERT INTO tidelta.held (awaited, awaited_hash, subject, bucket, keys)
SELECT awaited, hashtextextended(awaited::text, 0), subject, key >> 10, array_agg(key)
FROM (SELECT subject, key, array_agg(DISTINCT awaited ORDER BY awaited) AS awaited
      FROM tidelta.held_before, unnest(keys) AS key GROUP BY subject, key) each_key
GROUP BY awaited, subject, key >> 10;
DROP TABLE tidelta.held_before;

-- Only a person forces a rebuild.
ALTER TABLE tidelta.target DROP stale_force;
