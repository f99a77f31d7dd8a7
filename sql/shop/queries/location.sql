-- name: all
SELECT stloc_id AS id, identifier AS name FROM stloc

-- name: count
-- Counts the active locations of the store with the path $1.
SELECT count(*) AS documents, count(*) AS sources FROM stloc WHERE active <> 0 AND storeent_id = ANY($1::bigint[])

-- name: descriptions
SELECT DISTINCT ON (stloc_id, language_id) stloc_id AS of, language_id AS language, name, description
FROM stlocds WHERE stloc_id = ANY($1::bigint[])
ORDER BY stloc_id, language_id, stlocds_id

-- name: locations
SELECT stloc_id AS id, storeent_id AS store, identifier, phone, city, state, country, zipcode,
       array_remove(ARRAY[address1, address2, address3], '') AS lines,
       -- PostgreSQL sorts NaN above every number, so these tests reject NaN too.
       CASE WHEN abs(latitude) <= 90 THEN trim_scale(latitude)::text ELSE '' END AS latitude,
       CASE WHEN abs(longitude) <= 180 THEN trim_scale(longitude)::text ELSE '' END AS longitude,
       ARRAY(SELECT DISTINCT ffmcenter_id FROM stlffmrel WHERE stlffmrel.stloc_id = stloc.stloc_id ORDER BY 1) AS centres
FROM stloc WHERE stloc_id = ANY($1::bigint[]) AND active <> 0
