-- With TIDELTA_DELTAS=mirror, the tables that the custom fields read. It runs again whenever it changes.
CREATE TABLE IF NOT EXISTS x_review (review_id bigint PRIMARY KEY, catentry_id bigint, stars integer, approved boolean);
CREATE INDEX IF NOT EXISTS x_review_by_entry ON x_review (catentry_id);
