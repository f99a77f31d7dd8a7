-- part: first
-- Documents hold the years 1 to 9999 in UTC, as RFC 3339 does. A column holds far more, and infinity. It can always be
-- compared with an instant, but its first and last hours cannot be cast to one, so only these parts cast it.
timestamptz '0001-01-01 00:00:00Z'

-- part: last
timestamptz '9999-12-31 23:59:59.999999Z'

-- part: instant
-- Takes a column. It is NULL outside those years.
CASE WHEN {{.}} BETWEEN {{template "time/first"}} AND {{template "time/last"}} THEN {{.}}::timestamptz END

-- part: start
-- Takes the column of a period's start. One that is too early is none, and one that is too late must stay in the future.
CASE WHEN {{.}} > {{template "time/last"}} THEN {{template "time/last"}} ELSE {{template "time/instant" .}} END

-- part: end
-- Likewise, an end that is too late is none, and one that is too early must stay in the past.
CASE WHEN {{.}} < {{template "time/first"}} THEN {{template "time/first"}} ELSE {{template "time/instant" .}} END

-- part: text
-- Takes a column, and spells it for a person: in RFC 3339 if that can hold it.
coalesce(to_char({{template "time/instant" .}} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"'), {{.}}::text)
