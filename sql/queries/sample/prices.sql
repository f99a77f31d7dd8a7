-- Items are priced in two currencies, and one in twenty is on offer at a lower price.
CREATE TEMP TABLE priced ON COMMIT DROP AS
SELECT id * 10 + precedence AS offer_id, id, precedence, cents * (100 - 20 * precedence) / 100 AS cents
FROM entry, generate_series(0, 1) precedence
WHERE n > 0 AND (precedence = 0 OR pg_temp.roll(id, 40, 20) = 0);

INSERT INTO offer (offer_id, tradeposcn_id, catentry_id, precedence, startdate, enddate)
SELECT offer_id, 1, id, precedence, CASE precedence WHEN 1 THEN timestamp '2020-01-01' END, CASE precedence WHEN 1 THEN timestamp '9999-12-31' END
FROM priced;

INSERT INTO offerprice (offer_id, currency, price)
SELECT offer_id, currency, cents * percent / 100 / 100.0 FROM priced, (VALUES ('EUR', 92), ('USD', 100)) rate (currency, percent);

INSERT INTO listprice (catentry_id, currency, listprice) SELECT id, 'USD', (cents + 1000) / 100.0 FROM entry;

INSERT INTO inventory (catentry_id, ffmcenter_id, store_id, quantity)
SELECT id, 11, 10501, pg_temp.skewed(id, 41, 500) FROM entry WHERE n > 0
