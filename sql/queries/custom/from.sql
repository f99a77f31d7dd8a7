-- As a subquery, the file can be nothing but one SELECT. The cast gives $1 its type.
FROM (SELECT $1::bigint[]) batch, (
{{.}}
) custom
