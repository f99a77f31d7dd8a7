SELECT NULL::bigint AS asset_id, NULL::text AS directory, NULL::text AS path, NULL::text AS text_key
