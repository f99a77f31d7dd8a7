-- Each id of `reached` once, under the first of the changed ids that leads to it.
SELECT ($1::bigint[])[place], array_agg(id ORDER BY id)
FROM (SELECT id, min(place) AS place FROM reached GROUP BY id) first
GROUP BY place ORDER BY place
