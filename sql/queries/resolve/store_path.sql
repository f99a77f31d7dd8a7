WITH owner (store_id) AS (SELECT unnest($1::bigint[]))
{{template "resolve/stores_using"}}
