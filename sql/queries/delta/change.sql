CASE action WHEN 'F' THEN 'master_catalog' ELSE '{{.Subject}}' END AS subject,
CASE action WHEN 'F' THEN mastercatalog_id ELSE {{.Column}} END AS key,
CASE action WHEN 'D' THEN 'D' ELSE 'U' END AS action,
xmin::text::bigint AS xact,
least(CASE WHEN isfinite(lastupdate) THEN lastupdate::timestamptz END, now()) AS reported_at
