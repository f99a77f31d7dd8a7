-- What search called an entry or a category when it left. It names the history of one whose row is deleted.
CREATE TABLE tidelta.former_name (
    kind      text,
    source_id bigint,
    name      text NOT NULL,
    kept_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (kind, source_id)
);

-- For each of an instance's troubles the server at fault, or '', so that one outage is told once.
ALTER TABLE tidelta.instance ADD servers text[] NOT NULL DEFAULT '{}';
