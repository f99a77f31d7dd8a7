SELECT NULL::bigint AS catgroup_id, NULL::integer AS store_id, NULL::text AS identifier
