-- Each digest of the price rules in use that documents may have been built from.
CREATE TABLE tidelta.price_rule_digest (digest bigint PRIMARY KEY);

WITH moved AS (DELETE FROM tidelta.link WHERE parent = -1 AND kind = 'u' RETURNING child)
INSERT INTO tidelta.price_rule_digest SELECT child FROM moved;
