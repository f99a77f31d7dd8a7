-- Every choice is a hash of the seed, a row's key and a number for the question asked, so the
-- result does not depend on the order in which rows are made.
SET LOCAL statement_timeout = 0;
SET LOCAL work_mem = '64MB';
SET LOCAL maintenance_work_mem = '256MB';

CREATE OR REPLACE FUNCTION pg_temp.roll(key bigint, question integer, sides integer) RETURNS integer
LANGUAGE sql IMMUTABLE RETURN ((hashint8extended(key * 128 + question, '{{.Seed}}') & 2147483647) % sides)::integer;

-- Like roll, but low numbers come up far more often.
CREATE OR REPLACE FUNCTION pg_temp.skewed(key bigint, question integer, sides integer) RETURNS integer
LANGUAGE sql IMMUTABLE RETURN (pg_temp.roll(key, question, 65536)::bigint * pg_temp.roll(key, question, 65536) * sides) >> 32;

CREATE OR REPLACE FUNCTION pg_temp.pick(words text[], key bigint, question integer) RETURNS text
LANGUAGE sql IMMUTABLE RETURN words[1 + pg_temp.roll(key, question, cardinality(words))];
