-- Contracts and their terms begin and end by the clock too. An alarm reports its key under its subject.
ALTER TABLE tidelta.alarm RENAME entry_id TO key;
ALTER TABLE tidelta.alarm ADD subject text NOT NULL DEFAULT 'product', DROP CONSTRAINT alarm_pkey, ADD PRIMARY KEY (rings_at, subject, key);
