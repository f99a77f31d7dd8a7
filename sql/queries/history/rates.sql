SELECT step, kind, lane, sum(ids)::float8 / extract(epoch FROM $1::interval)::float8,
       sum(documents)::float8 / extract(epoch FROM $1::interval)::float8
FROM tidelta.flow WHERE at > now() - $1::interval
GROUP BY step, kind, lane ORDER BY step DESC, kind, lane
