SELECT 'category', 'build', unnest($1::bigint[])
