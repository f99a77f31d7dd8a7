WITH owner AS (SELECT store_id FROM catgrptpc WHERE tradeposcn_id = ANY ($1::bigint[]))
{{template "resolve/stores_using"}}
