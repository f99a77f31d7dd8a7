SELECT 'attribute', 'build', unnest($1::bigint[])
