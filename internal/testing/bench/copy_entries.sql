-- This script multiplies the entries of Luma, Magento's sample catalog. Each copy of an entry gets new ids, and keeps the
-- entry's categories and attributes.
CREATE TEMPORARY TABLE shifts AS SELECT n * 100000::bigint AS shift FROM generate_series(1, %d - 1) n;

INSERT INTO catentry (catentry_id, member_id, catenttype_id, partnumber, mfname)
SELECT catentry_id + shift, member_id, catenttype_id, partnumber || '-' || shift, mfname FROM shifts, catentry ORDER BY 1;

INSERT INTO storecent (storeent_id, catentry_id) SELECT storeent_id, catentry_id + shift FROM shifts, storecent ORDER BY 2;

INSERT INTO catentdesc (catentry_id, language_id, name, longdescription, thumbnail, fullimage)
SELECT catentry_id + shift, language_id, name, longdescription, thumbnail, fullimage FROM shifts, catentdesc ORDER BY 1;

INSERT INTO catentrel (catentry_id_parent, catentry_id_child, catreltype_id, sequence, quantity)
SELECT catentry_id_parent + shift, catentry_id_child + shift, catreltype_id, sequence, quantity FROM shifts, catentrel ORDER BY 1;

INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id, sequence)
SELECT catalog_id, catgroup_id, catentry_id + shift, sequence FROM shifts, catgpenrel ORDER BY 3;

INSERT INTO massoccece (massoccece_id, massoctype_id, catentry_id_from, catentry_id_to, rank, store_id)
SELECT massoccece_id + shift, massoctype_id, catentry_id_from + shift, catentry_id_to + shift, rank, store_id FROM shifts, massoccece ORDER BY 1;

INSERT INTO seourl (seourl_id, tokenname, tokenvalue)
SELECT seourl_id + shift, tokenname, tokenvalue::bigint + shift FROM shifts, seourl WHERE tokenname = 'ProductToken' ORDER BY 1;

INSERT INTO seourlkeyword (seourlkeyword_id, seourl_id, language_id, storeent_id, urlkeyword)
SELECT seourlkeyword_id + shift, seourl_id + shift, language_id, storeent_id, urlkeyword || '-' || shift
FROM shifts, seourlkeyword JOIN seourl USING (seourl_id) WHERE tokenname = 'ProductToken' ORDER BY 1;

INSERT INTO catentryattr (catentry_id, attr_id, attrval_id, usage)
SELECT catentry_id + shift, attr_id, attrval_id, usage FROM shifts, catentryattr ORDER BY 1;

INSERT INTO offer (offer_id, tradeposcn_id, catentry_id) SELECT offer_id + shift, tradeposcn_id, catentry_id + shift FROM shifts, offer ORDER BY 1;

INSERT INTO offerprice (offer_id, currency, price) SELECT offer_id + shift, currency, price FROM shifts, offerprice ORDER BY 1;

INSERT INTO listprice (catentry_id, currency, listprice) SELECT catentry_id + shift, currency, listprice FROM shifts, listprice ORDER BY 1;

INSERT INTO inventory (catentry_id, ffmcenter_id, store_id, quantity)
SELECT catentry_id + shift, ffmcenter_id, store_id, quantity FROM shifts, inventory ORDER BY 1;

ANALYZE
