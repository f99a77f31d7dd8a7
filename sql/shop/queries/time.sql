-- part: first
-- The earliest time in a document: RFC 3339 allows the years 1 to 9999, in UTC. A timestamp column allows far more, and its
-- extreme values fail when cast to timestamptz. So queries cast only through the parts below, which compare first.
timestamptz '0001-01-01 00:00:00Z'

-- part: last
timestamptz '9999-12-31 23:59:59.999999Z'

-- part: instant
-- The given column as a timestamptz, or NULL if it is outside the years 1 to 9999.
CASE WHEN {{.}} BETWEEN {{template "time/first"}} AND {{template "time/last"}} THEN {{.}}::timestamptz END

-- part: start
-- The given column as the start of a period. A start before the year 1 becomes NULL, and a start after 9999 is clamped.
CASE WHEN {{.}} > {{template "time/last"}} THEN {{template "time/last"}} ELSE {{template "time/instant" .}} END

-- part: end
-- The given column as the end of a period. An end after the year 9999 becomes NULL, and an end before the year 1 is clamped.
CASE WHEN {{.}} < {{template "time/first"}} THEN {{template "time/first"}} ELSE {{template "time/instant" .}} END

-- part: text
-- The given column as text for a person to read, in RFC 3339 if the year allows.
coalesce(to_char({{template "time/instant" .}} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"'), {{.}}::text)
