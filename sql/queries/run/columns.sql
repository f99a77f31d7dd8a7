id::text, operation, stores, reason, automatic, force, take_over, phase, failure, total, least(done, total), documents,
requested_at, started_at, ended_at
