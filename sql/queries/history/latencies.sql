-- One point for each lane and step of $2 in the last $1.
SELECT date_bin($2, ended_at, 'epoch') AS at, lane, count(*),
       percentile_disc(0.5) WITHIN GROUP (ORDER BY ms), percentile_disc(0.95) WITHIN GROUP (ORDER BY ms), max(ms)
FROM (SELECT ended_at, lane, extract(epoch FROM ended_at - began_at)::float8 * 1000 AS ms
      FROM tidelta.history WHERE ended_at > now() - $1::interval AND cardinality(failed) < cardinality(ids)) recent
GROUP BY at, lane ORDER BY at, lane
