-- Adds custom.ratings.average and custom.ratings.count to each entry that has approved reviews.
-- capture: x_review (catentry_id)
SELECT catentry_id, round(avg(stars), 2) AS average, count(*) AS count
FROM x_review
WHERE catentry_id = ANY($1) AND approved
GROUP BY catentry_id;
