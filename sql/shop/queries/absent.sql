-- name: attachment
SELECT NULL::bigint AS asset_id, NULL::text AS directory, NULL::text AS path, NULL::text AS text_key

-- name: attachment_text
SELECT NULL::text AS key, NULL::bytea AS body

-- name: pushed_category
SELECT NULL::bigint AS catgroup_id, NULL::integer AS store_id, NULL::text AS identifier

-- name: pushed_description
SELECT NULL::bigint AS catgroup_id, NULL::integer AS language_id, NULL::text AS name, NULL::text AS shortdescription,
       NULL::text AS longdescription, NULL::text AS keyword, NULL::text AS thumbnail, NULL::text AS fullimage, NULL::integer AS published

-- name: pushed_parent
SELECT NULL::bigint AS catgroup_id, NULL::bigint AS catalog_id, NULL::bigint AS parent_id, NULL::double precision AS sequence
