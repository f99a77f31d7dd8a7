WITH present (name, id) AS (
    SELECT * FROM jsonb_each_text($1)
), recreated AS (
    UPDATE tidelta.topic SET id = present.id, since = clock_timestamp(), recreated = true FROM present
    WHERE topic.name = present.name AND topic.id <> present.id
)
INSERT INTO tidelta.topic (name, id) SELECT * FROM present ON CONFLICT DO NOTHING
