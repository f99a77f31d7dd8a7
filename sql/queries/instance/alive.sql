SELECT id, version, roles, troubles FROM tidelta.instance WHERE seen_at > now() - interval '15 seconds' ORDER BY id
