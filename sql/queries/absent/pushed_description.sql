SELECT NULL::bigint AS catgroup_id, NULL::integer AS language_id, NULL::text AS name, NULL::text AS shortdescription,
       NULL::text AS longdescription, NULL::text AS keyword, NULL::text AS thumbnail, NULL::text AS fullimage, NULL::integer AS published
