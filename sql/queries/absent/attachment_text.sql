SELECT NULL::text AS key, NULL::bytea AS body
