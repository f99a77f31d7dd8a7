changed (id, place) AS (SELECT * FROM unnest($1::bigint[]) WITH ORDINALITY)
