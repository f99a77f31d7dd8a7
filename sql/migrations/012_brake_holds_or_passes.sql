-- A store is held or it is not. What was only deferred is reported again, and meets the brake anew.
DELETE FROM tidelta.brake WHERE harm IS NULL;
ALTER TABLE tidelta.brake ALTER harm SET NOT NULL, DROP deferred_at;

-- The entries and categories whose writes to a held store were stopped. Its release reports them again.
CREATE TABLE tidelta.withheld (
    store_id  bigint,
    kind      text,
    source_id bigint,
    PRIMARY KEY (store_id, kind, source_id)
);
INSERT INTO tidelta.withheld
SELECT store_id, kind, source_id FROM tidelta.deferred JOIN tidelta.brake USING (store_id)
WHERE state = 'deferred' AND kind IN ('product', 'category');

INSERT INTO tidelta.outbox (subject, keys, action, cause)
SELECT kind, array_agg(DISTINCT source_id), 'build', 'brake'
FROM (SELECT store_id, kind, source_id FROM tidelta.deferred EXCEPT TABLE tidelta.withheld) passing
GROUP BY kind, source_id >> 10;
DROP TABLE tidelta.deferred;

ALTER TABLE tidelta.harmed DROP live;
CREATE INDEX ON tidelta.harmed (store_id, kind, harmed_at);

-- How much of each store the database harms, by the latest weighing. A store with no harm has no row.
CREATE TABLE tidelta.harmed_share (
    store_id bigint PRIMARY KEY,
    share    double precision NOT NULL
);

-- Tells `wait` that a release has put changes into the outbox.
ALTER TABLE tidelta.installation ADD brake_released_at timestamptz;
