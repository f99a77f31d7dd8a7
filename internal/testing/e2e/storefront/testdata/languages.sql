-- This script adds store 3, an invented shop in twelve languages, to the sample. Missing texts fall back to English.
INSERT INTO language (language_id, localename) VALUES
    (-4, 'it_IT'), (-5, 'es_ES'), (-7, 'zh_CN'), (-9, 'ko_KR'), (-10, 'ja_JP'), (-20, 'ru_RU'), (-25, 'ar_EG'), (-31, 'nl_NL'), (-32, 'sv_SE');
INSERT INTO storeent (storeent_id, identifier, setccurr) VALUES (3, 'FernwickWorld', 'USD');
INSERT INTO store (store_id, language_id, storetype) VALUES (3, -1, 'B2C');
INSERT INTO storelang (storeent_id, language_id) SELECT 3, language_id FROM language;
INSERT INTO catalog (catalog_id, identifier) VALUES (10003, 'World');
INSERT INTO storecat VALUES (10003, 3, '1');

CREATE TEMP TABLE shelf (id, en, fr, de, ja) AS VALUES
    (301, 'Men', 'Homme', 'Herren', 'メンズ'),
    (302, 'Women', 'Femme', 'Damen', 'レディース'),
    (303, 'Children', 'Enfant', 'Kinder', 'キッズ'),
    (304, 'Camping', 'Camping', 'Camping', 'キャンプ'),
    (305, 'Kitchen', 'Cuisine', 'Küche', 'キッチン'),
    (306, 'Accessories', 'Accessoires', 'Zubehör', 'アクセサリー');
INSERT INTO catgroup (catgroup_id, identifier) SELECT id, 'World' || en FROM shelf;
INSERT INTO storecgrp SELECT 3, id FROM shelf;
INSERT INTO cattogrp (catalog_id, catgroup_id, sequence) SELECT 10003, id, id FROM shelf;
INSERT INTO catgrpdesc (catgroup_id, language_id, name)
SELECT id, language, name FROM shelf, LATERAL (VALUES (-1, en), (-2, fr), (-3, de), (-10, ja)) named (language, name);

-- Each language's column has the product's name, then a "|", then its long description.
CREATE TEMP TABLE good (partnumber, shelf, brand, en, fr, de, ja) AS VALUES
    ('MJ-101', 301, 'Fernwick', 'Summit rain jacket|Waterproof, with a hood.', 'Veste de pluie Summit|Imperméable, avec capuche.', 'Summit Regenjacke|Wasserdicht, mit Kapuze.', 'サミット レインジャケット|防水でフード付き。'),
    ('MJ-102', 301, 'Tarnhollow', 'Glacier down jacket|Warm in winter.', 'Doudoune Glacier|Une veste chaude pour l''hiver.', 'Glacier Daunenjacke|Warm im Winter.', 'グレイシャー ダウンジャケット|冬でも暖かい。'),
    ('WJ-201', 302, 'Fernwick', 'Brook rain jacket|Waterproof and light.', 'Veste de pluie Brook|Imperméable et légère.', 'Brook Regenjacke|Wasserdicht und leicht.', 'ブルック レインジャケット|防水で軽量。'),
    ('WJ-202', 302, 'Moorgate', 'Heather fleece jacket|Soft, with two pockets.', 'Veste polaire Heather|Douce, avec deux poches.', 'Heather Fleecejacke|Weich, mit zwei Taschen.', 'ヘザー フリースジャケット|柔らかく、ポケットが二つ。'),
    ('KJ-301', 303, 'Fernwick', 'Puddle rain jacket|For the way to school.', 'Veste de pluie Puddle|Pour le chemin de l''école.', 'Puddle Regenjacke|Für den Schulweg.', 'パドル レインジャケット|通学に。'),
    ('MH-103', 301, 'Moorgate', 'Harbour hoodie|Heavy cotton.', 'Sweat à capuche Harbour|Coton épais.', 'Harbour Kapuzenpullover|Schwere Baumwolle.', 'ハーバー パーカー|厚手の綿。'),
    ('WS-203', 302, 'Moorgate', 'Women''s wool sweater|Knitted from merino.', 'Pull en laine|Tricoté en mérinos.', 'Wollpullover|Aus Merino gestrickt.', 'ウールのセーター|メリノで編みました。'),
    ('MT-104', 301, 'Fernwick', 'Men''s hiking trousers|They dry fast.', 'Pantalon de randonnée|Il sèche vite.', 'Wanderhose|Trocknet schnell.', '登山用パンツ|すぐに乾きます。'),
    ('WD-204', 302, 'Moorgate', 'Summer dress|Linen, for hot days.', 'Robe d''été|En lin, pour les jours chauds.', 'Sommerkleid|Leinen, für heiße Tage.', '夏のワンピース|暑い日のリネン。'),
    ('MS-105', 301, 'Fernwick', 'Trail T-shirt|Short sleeves, for running.', 'T-shirt Trail|Manches courtes, pour la course.', 'Trail T-Shirt|Kurze Ärmel, zum Laufen.', 'トレイル Tシャツ|ランニング用の半袖。'),
    ('MB-106', 301, 'Tarnhollow', 'Scree hiking boots|Leather, with a firm sole.', 'Chaussures de randonnée Scree|En cuir, à semelle rigide.', 'Scree Wanderschuhe|Leder, mit fester Sohle.', 'スクリー 登山靴|革製で靴底が硬い。'),
    ('WB-205', 302, 'Tarnhollow', 'Swift running shoes|For road and trail.', 'Chaussures de course Swift|Pour la route et les sentiers.', 'Swift Laufschuhe|Für Straße und Gelände.', 'スウィフト ランニングシューズ|ロードにもトレイルにも。'),
    ('KB-302', 303, 'Fernwick', 'Splash rubber boots|Keep feet dry in the rain.', 'Bottes en caoutchouc Splash|Les pieds au sec sous la pluie.', 'Splash Gummistiefel|Trockene Füße im Regen.', 'スプラッシュ 長靴|雨の日も足が濡れません。'),
    ('AS-401', 306, 'Moorgate', 'Wool socks|Wear them in hiking boots.', 'Chaussettes en laine|À porter dans des chaussures de randonnée.', 'Wollsocken|Passen in Wanderschuhe.', 'ウールの靴下|登山靴に合います。'),
    ('AG-402', 306, 'Tarnhollow', 'Leather gloves|Lined for winter.', 'Gants en cuir|Doublés pour l''hiver.', 'Lederhandschuhe|Gefüttert für den Winter.', '革の手袋|冬用の裏地付き。'),
    ('AH-403', 306, 'Moorgate', 'Knitted hat|With a bobble.', 'Bonnet tricoté|Avec un pompon.', 'Strickmütze|Mit Bommel.', 'ニット帽子|ポンポン付き。'),
    ('AS-404', 306, 'Moorgate', 'Cashmere scarf|Goes with any jacket.', 'Écharpe en cachemire|Va avec toutes les vestes.', 'Kaschmirschal|Passt zu jeder Jacke.', 'カシミヤのマフラー|どんなジャケットにも。'),
    ('AU-405', 306, 'Fernwick', 'Folding umbrella|Stands up to wind and rain.', 'Parapluie pliant|Résiste au vent et à la pluie.', 'Faltbarer Regenschirm|Hält Wind und Regen stand.', '折りたたみ傘|風と雨に強い。'),
    ('AG-406', 306, 'Flintford', 'Polarised sunglasses|For snow and water.', 'Lunettes de soleil polarisées|Pour la neige et l''eau.', 'Polarisierte Sonnenbrille|Für Schnee und Wasser.', '偏光サングラス|雪山や水辺に。'),
    ('AW-407', 306, 'Flintford', 'Altimeter watch|Runs two years on a battery.', 'Montre altimètre|Deux ans avec une pile.', 'Armbanduhr mit Höhenmesser|Läuft zwei Jahre mit einer Batterie.', '高度計付き腕時計|電池で二年動きます。'),
    ('AH-408', 306, 'Flintford', 'Jacket hanger|Of beech.', 'Cintre pour vestes|En hêtre.', 'Jackenhalter|Aus Buche.', 'ジャケット用ハンガー|ブナ材。'),
    ('CB-501', 304, 'Tarnhollow', 'Ridge backpack 40 l|With a rain cover and a bottle pocket.', 'Sac à dos Ridge 40 l|Avec housse de pluie et poche à gourde.', 'Ridge Rucksack 40 l|Mit Regenhülle und Flaschenfach.', 'リッジ リュックサック 40L|レインカバーと水筒ポケット付き。'),
    ('CB-502', 304, 'Tarnhollow', 'Ridge backpack 65 l|Holds a tent and a sleeping bag.', 'Sac à dos Ridge 65 l|Contient une tente et un sac de couchage.', 'Ridge Rucksack 65 l|Fasst Zelt und Schlafsack.', 'リッジ リュックサック 65L|テントと寝袋が入ります。'),
    ('KB-303', 303, 'Fernwick', 'Acorn backpack|For school.', 'Sac à dos Acorn|Pour l''école.', 'Acorn Rucksack|Für die Schule.', 'エイコーン リュックサック|通学用。'),
    ('CS-503', 304, 'Tarnhollow', 'Down sleeping bag|Warm to ten below.', 'Sac de couchage en duvet|Chaud jusqu''à moins dix.', 'Daunenschlafsack|Warm bis minus zehn Grad.', 'ダウンの寝袋|氷点下十度まで暖かい。'),
    ('CM-504', 304, 'Tarnhollow', 'Inflatable sleeping mat|Goes under a sleeping bag.', 'Matelas gonflable|Se place sous le sac de couchage.', 'Aufblasbare Isomatte|Liegt unter dem Schlafsack.', 'エアーマット|寝袋の下に敷きます。'),
    ('CT-505', 304, 'Tarnhollow', 'Dome tent for two|Pitches in minutes.', 'Tente dôme deux places|Se monte en quelques minutes.', 'Kuppelzelt für zwei|Steht in Minuten.', '二人用ドームテント|数分で設営できます。'),
    ('CT-506', 304, 'Tarnhollow', 'Family tunnel tent|Sleeps five.', 'Tente tunnel familiale|Pour cinq personnes.', 'Familienzelt|Ein Tunnel für fünf.', 'ファミリー トンネルテント|五人用。'),
    ('CP-507', 304, 'Flintford', 'Tent pegs|Ten, of aluminium.', 'Piquets de tente|Dix, en aluminium.', 'Zeltheringe|Zehn Stück aus Aluminium.', 'テント用ペグ|アルミ製十本。'),
    ('CL-508', 304, 'Flintford', 'Rechargeable headlamp|Lights the path and the tent.', 'Lampe frontale rechargeable|Éclaire le chemin et la tente.', 'Aufladbare Stirnlampe|Leuchtet Weg und Zelt aus.', '充電式ヘッドライト|道もテントも照らします。'),
    ('CL-509', 304, 'Flintford', 'Pocket torch|Takes two batteries.', 'Lampe de poche|Fonctionne avec deux piles.', 'Taschenlampe|Braucht zwei Batterien.', '懐中電灯|電池二本。'),
    ('CC-510', 304, 'Emberkiln', 'Folding chair|With a cup holder.', 'Chaise pliante|Avec porte-gobelet.', 'Klappstuhl|Mit Becherhalter.', '折りたたみ椅子|カップホルダー付き。'),
    ('CK-511', 304, 'Flintford', 'Pocket knife|Stainless steel.', 'Couteau de poche|En acier inoxydable.', 'Taschenmesser|Aus Edelstahl.', 'ポケットナイフ|ステンレス製。'),
    ('CP-512', 304, 'Tarnhollow', 'Walking poles|A pair, for hiking.', 'Bâtons de marche|La paire, pour la randonnée.', 'Wanderstöcke|Ein Paar.', 'トレッキングポール|登山用の二本組。'),
    ('KW-601', 305, 'Emberkiln', 'Steel water bottle|Keeps drinks cold.', 'Bouteille d''eau en acier|Une gourde qui garde au frais.', 'Trinkflasche aus Edelstahl|Hält Wasser kalt.', 'ステンレス水筒|飲み物を冷たく保ちます。'),
    ('KS-602', 305, 'Emberkiln', 'Gas stove|Boils water in three minutes.', 'Réchaud à gaz|Fait bouillir l''eau en trois minutes.', 'Gaskocher|Kocht Wasser in drei Minuten.', 'ガスコンロ|三分でお湯が沸きます。'),
    ('KP-603', 305, 'Emberkiln', 'Cast iron frying pan|For the stove or the fire.', 'Poêle en fonte|Pour le réchaud ou le feu.', 'Bratpfanne aus Gusseisen|Für Kocher und Feuer.', '鉄のフライパン|コンロにも焚き火にも。'),
    ('KM-604', 305, 'Emberkiln', 'Enamel coffee mug|Holds a third of a litre.', 'Tasse à café émaillée|Un tiers de litre.', 'Kaffeetasse aus Emaille|Fasst einen Drittelliter.', 'ホーローのコーヒーマグ|たっぷり入ります。'),
    ('KK-605', 305, 'Emberkiln', 'Whistling kettle|For tea and coffee.', 'Bouilloire sifflante|Pour le thé et le café.', 'Wasserkessel mit Pfeife|Für Tee und Kaffee.', '笛吹きやかん|お茶やコーヒーに。'),
    ('KC-606', 305, 'Emberkiln', 'Cool box|Holds twelve bottles.', 'Glacière|Contient douze bouteilles.', 'Kühlbox|Fasst zwölf Flaschen.', 'クーラーボックス|ボトルが十二本入ります。'),
    ('AS-409', 306, 'Fernwick', 'Swimming goggles|Spare straps fit MJ-101 too.', NULL, NULL, NULL);

ALTER TABLE good ADD id integer GENERATED ALWAYS AS IDENTITY (START 3001);
INSERT INTO catentry (catentry_id, catenttype_id, partnumber, mfname) SELECT id, 'ProductBean', partnumber, brand FROM good;
INSERT INTO storecent SELECT 3, id FROM good;
INSERT INTO catgpenrel SELECT 10003, shelf, id, id FROM good;
INSERT INTO catentdesc (catentry_id, language_id, name, longdescription)
SELECT id, language, split_part(text, '|', 1), '<p>' || split_part(text, '|', 2) || '</p>'
FROM good, LATERAL (VALUES (-1, en), (-2, fr), (-3, de), (-10, ja)) written (language, text) WHERE text IS NOT NULL;

INSERT INTO catentdesc (catentry_id, language_id, name)
SELECT id, language, name FROM good JOIN (VALUES
    ('MJ-101', -4, 'Giacca impermeabile'), ('KW-601', -4, 'Borraccia per l''acqua'),
    ('MJ-101', -5, 'Chaqueta de montaña'), ('MT-104', -5, 'Pantalón de senderismo'),
    ('MJ-101', -7, '男士防水夹克'), ('CS-503', -7, '羽绒睡袋'), ('KW-601', -7, '不锈钢水壶'),
    ('MJ-101', -9, '남성 방수재킷'), ('CS-503', -9, '오리털 침낭'), ('KM-604', -9, '법랑 커피컵'),
    ('MJ-101', -20, 'Непромокаемая куртка'), ('CT-505', -20, 'Двухместная палатка'),
    ('CB-501', -25, 'حَقِيبَة ظَهْر'), ('CT-505', -25, 'الخيمة الكبيرة'),
    ('MJ-101', -31, 'Regenjas'), ('MB-106', -31, 'Wandelschoenen'),
    ('MJ-101', -32, 'Regnjacka'), ('CB-501', -32, 'Vandringsryggsäck')
) named (partnumber, language, name) USING (partnumber);

-- Shade is a searchable attribute, and Warehouse is not.
INSERT INTO attr (attr_id, identifier, storeent_id, searchable) VALUES (31, 'Shade', 3, 1), (32, 'Warehouse', 3, 0);
INSERT INTO attrval (attrval_id, attr_id, identifier, valusage, storeent_id) VALUES (311, 31, 'red', 1, 3), (312, 31, 'green', 1, 3), (321, 32, 'north', 1, 3);
INSERT INTO attrvaldesc (attrval_id, language_id, attr_id, stringvalue) VALUES
    (311, -1, 31, 'Red'), (311, -2, 31, 'Rouge'), (311, -3, 31, 'Rot'), (311, -10, 31, '赤'),
    (312, -1, 31, 'Green'), (312, -2, 31, 'Vert'), (312, -3, 31, 'Grün'), (312, -10, 31, '緑'), (321, -1, 32, 'Northgate');
INSERT INTO catentryattr (catentry_id, attr_id, attrval_id, usage)
SELECT id, value / 10, value, '2' FROM good
JOIN (VALUES ('WJ-201', 311), ('CB-502', 311), ('MJ-101', 312), ('CT-506', 312), ('CT-506', 321)) assigned (partnumber, value) USING (partnumber);
