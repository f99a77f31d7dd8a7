ALTER TABLE tidelta.installation
    ADD event_format integer NOT NULL DEFAULT 1, -- the newest that an instance has run
    ADD engine_cluster text NOT NULL DEFAULT '', -- the ids of the clusters in use; empty until an instance has joined
    ADD kafka_cluster text NOT NULL DEFAULT '';

-- The clusters that an instance's settings last led to.
ALTER TABLE tidelta.instance
    ADD engine_cluster text NOT NULL DEFAULT '',
    ADD kafka_cluster text NOT NULL DEFAULT '';
