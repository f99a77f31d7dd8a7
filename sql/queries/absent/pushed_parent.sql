SELECT NULL::bigint AS catgroup_id, NULL::bigint AS catalog_id, NULL::bigint AS parent_id, NULL::double precision AS sequence
