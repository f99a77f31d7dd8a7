UPDATE tidelta.healing SET kind = '', passes = passes + 1, passed_at = clock_timestamp()
