-- The table that extensions/product/ratings.sql reads, with made-up reviews to try it on.
CREATE TABLE x_review (
    review_id   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    catentry_id bigint NOT NULL,
    stars       integer NOT NULL CHECK (stars BETWEEN 1 AND 5),
    approved    boolean NOT NULL DEFAULT true
);
CREATE INDEX ON x_review (catentry_id);

INSERT INTO x_review (catentry_id, stars)
SELECT catentry_id, 1 + (catentry_id / 10 + review) % 5
FROM catentry, generate_series(1, 3) review
WHERE catenttype_id = 'ProductBean';
