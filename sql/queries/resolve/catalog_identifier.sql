WITH owner (store_id) AS (SELECT storeent_id FROM storecat WHERE catalog_id = ANY ($1::bigint[]))
{{template "resolve/stores_using"}}
