SELECT DISTINCT 'rebuild', 'build', store_id FROM tidelta.target WHERE $1::bigint[] IS NOT NULL
