CREATE TABLE "afterimage_format" (
  "version" INTEGER NOT NULL,
  PRIMARY KEY ("version")
);
CREATE TABLE "afterimage_tables" (
  "name" TEXT NOT NULL,
  "version" INTEGER,
  "definition" TEXT,
  "pending" TEXT,
  PRIMARY KEY ("name")
);
CREATE TABLE "afterimage_progress" (
  "table_name" TEXT NOT NULL,
  "epoch" INTEGER,
  "revision" INTEGER,
  "position" TEXT,
  "lsn" INTEGER,
  "ts_ms" INTEGER,
  "captured_ts_ms" INTEGER,
  "written_ts_ms" INTEGER,
  "insert_mode" TEXT,
  PRIMARY KEY ("table_name")
);
CREATE TABLE "afterimage_origins" (
  "table_name" TEXT NOT NULL,
  "origin_id" INTEGER NOT NULL,
  "log" TEXT,
  "source_table" TEXT,
  "deletes_by_tombstone" BOOLEAN,
  PRIMARY KEY ("table_name", "origin_id")
);
CREATE TABLE "afterimage_cuts" (
  "table_name" TEXT NOT NULL,
  "origin_id" INTEGER NOT NULL,
  "position" TEXT NOT NULL,
  "reason" TEXT,
  "lsn" INTEGER,
  "ts_ms" INTEGER,
  "captured_ts_ms" INTEGER,
  "txid" TEXT,
  "last_commit" INTEGER,
  "logged" BOOLEAN,
  PRIMARY KEY ("table_name", "origin_id", "position")
);
CREATE TABLE "afterimage_horizons" (
  "table_name" TEXT NOT NULL,
  "ts_ms" INTEGER,
  "position" TEXT,
  "lsn" INTEGER,
  PRIMARY KEY ("table_name")
);
CREATE TABLE "afterimage_key_changes" (
  "table_name" TEXT NOT NULL,
  "change_id" TEXT NOT NULL,
  "old_row" BLOB,
  "new_key" BLOB,
  "written_ts_ms" INTEGER,
  PRIMARY KEY ("table_name", "change_id")
);
CREATE TABLE "afterimage_debts" (
  "table_name" TEXT NOT NULL,
  "row_hash" TEXT NOT NULL,
  "positions" BLOB,
  PRIMARY KEY ("table_name", "row_hash")
);
CREATE TABLE "afterimage_transactions" (
  "connector" TEXT NOT NULL,
  "transaction_id" TEXT NOT NULL,
  "commit_order" TEXT,
  "end_offset" INTEGER,
  "waiting_for" TEXT,
  "released" BOOLEAN,
  "counts" BLOB,
  PRIMARY KEY ("connector", "transaction_id")
);
CREATE TABLE "afterimage_staged" (
  "connector" TEXT NOT NULL,
  "transaction_id" TEXT NOT NULL,
  "change_id" TEXT NOT NULL,
  "payload" BLOB,
  PRIMARY KEY ("connector", "transaction_id", "change_id")
);
CREATE TABLE "afterimage_published" (
  "connector" TEXT NOT NULL,
  "transaction_id" TEXT NOT NULL,
  "written_ts_ms" INTEGER,
  PRIMARY KEY ("connector", "transaction_id")
);
CREATE TABLE "afterimage_collections" (
  "connector" TEXT NOT NULL,
  "collection" TEXT NOT NULL,
  "topic" TEXT,
  PRIMARY KEY ("connector", "collection")
);
CREATE TABLE "afterimage_heartbeats" (
  "connector" TEXT NOT NULL,
  "topic" TEXT NOT NULL,
  "kafka_offset" INTEGER,
  "ts_ms" INTEGER,
  "interval_ms" INTEGER,
  "written_ts_ms" INTEGER,
  PRIMARY KEY ("connector", "topic")
);
CREATE TABLE "afterimage_views" (
  "name" TEXT NOT NULL,
  "query" TEXT,
  "connector" TEXT,
  "signature" TEXT,
  "helpers" TEXT,
  PRIMARY KEY ("name")
);
CREATE TABLE "orders" (
  "id" INTEGER NOT NULL,
  "shop" TEXT,
  "total" INTEGER,
  PRIMARY KEY ("id")
);
CREATE TABLE "orders_changelog" (
  "id" INTEGER,
  "position" TEXT NOT NULL,
  "lsn" INTEGER,
  "op" TEXT NOT NULL,
  "ts_ms" INTEGER,
  "captured_ts_ms" INTEGER,
  "txid" TEXT,
  "before_origin" TEXT,
  "origin_id" INTEGER,
  "last_commit" INTEGER,
  "kafka_offset" INTEGER,
  "derivation" TEXT,
  "before_shop" TEXT,
  "before_total" INTEGER,
  "after_shop" TEXT,
  "after_total" INTEGER
);
CREATE UNIQUE INDEX "orders_changelog_idx" ON "orders_changelog" ("id", "position");
CREATE VIEW "orders_history" AS SELECT c0 AS "id", c1 AS "shop", c2 AS "total", strftime('%Y-%m-%d %H:%M:%f', from_ms / 1000.0, 'unixepoch') AS valid_from, strftime('%Y-%m-%d %H:%M:%f', to_ms / 1000.0, 'unixepoch') AS valid_to, from_position, to_position FROM (SELECT c0, c1, c2, at_position AS from_position, to_position, MAX(changed_ms, COALESCE(truncated_ms, changed_ms)) AS from_ms,
  CASE WHEN to_position IS NOT NULL THEN MAX(MAX(changed_ms, COALESCE(truncated_ms, changed_ms)), end_ms) END AS to_ms
FROM (SELECT c0, c1, c2, op, at_position,
  CASE WHEN (next_position IS NULL OR next_origin = origin_id AND cut_position < next_rank) THEN cut_position ELSE next_position END AS to_position,
  CASE WHEN (next_position IS NULL OR next_origin = origin_id AND cut_position < next_rank) THEN cut_ms ELSE next_ms END AS end_ms,
  MAX(at_ms) OVER (PARTITION BY c0 ORDER BY at_position ROWS UNBOUNDED PRECEDING) AS changed_ms,
  MAX(CASE WHEN (next_position IS NULL OR next_origin = origin_id AND cut_position < next_rank) AND op <> 'd' THEN cut_ms END)
    OVER (PARTITION BY c0 ORDER BY at_position ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS truncated_ms
FROM (SELECT changes.*, LEAD(at_position) OVER w AS next_position, LEAD(at_ms) OVER w AS next_ms,
  LEAD(at_rank) OVER w AS next_rank, LEAD(origin_id) OVER w AS next_origin
FROM (SELECT l."id" AS c0, l."after_shop" AS c1, l."after_total" AS c2, l.op, l.origin_id, l."position" AS at_position, (substr(l."position", 1, instr(l."position", '.')) || 'a0' || substr(substr(l."position", instr(l."position", '.') + 1), instr(substr(l."position", instr(l."position", '.') + 1), '.'))) AS at_rank, COALESCE(l.ts_ms, l.captured_ts_ms, 0) AS at_ms,
  (SELECT t."position" FROM "orders_changelog" t WHERE t."id" IS NULL AND t."position" > (substr(l."position", 1, instr(l."position", '.')) || 'a0' || substr(substr(l."position", instr(l."position", '.') + 1), instr(substr(l."position", instr(l."position", '.') + 1), '.'))) AND t.origin_id = l.origin_id AND COALESCE(t.derivation, '') NOT LIKE '%n%' ORDER BY t."position" LIMIT 1) AS cut_position, (SELECT COALESCE(t.ts_ms, t.captured_ts_ms, 0) FROM "orders_changelog" t WHERE t."id" IS NULL AND t."position" > (substr(l."position", 1, instr(l."position", '.')) || 'a0' || substr(substr(l."position", instr(l."position", '.') + 1), instr(substr(l."position", instr(l."position", '.') + 1), '.'))) AND t.origin_id = l.origin_id AND COALESCE(t.derivation, '') NOT LIKE '%n%' ORDER BY t."position" LIMIT 1) AS cut_ms
FROM "orders_changelog" l WHERE l.op <> 't' AND COALESCE(l.derivation, '') NOT LIKE '%n%') changes WINDOW w AS (PARTITION BY c0 ORDER BY at_position)) with_next) with_end WHERE op <> 'd'
UNION ALL
SELECT l."id" AS c0, l."before_shop" AS c1, l."before_total" AS c2, '', l."position", NULL, COALESCE(l.ts_ms, l.captured_ts_ms, 0) FROM "orders_changelog" l
WHERE l.op <> 't' AND l.before_origin IN ('event', 'restored') AND COALESCE(l.derivation, '') NOT LIKE '%n%' AND COALESCE(l.derivation, '') NOT LIKE '%x%'
  AND NOT EXISTS (SELECT 1 FROM "orders_changelog" e WHERE e."id" = l."id" AND COALESCE(e.derivation, '') NOT LIKE '%n%' AND e."position" < l."position")) v;
CREATE VIEW "orders_deltas" AS SELECT c0 AS "id", c1 AS "shop", c2 AS "total", weight, CASE WHEN weight = 1 THEN from_position ELSE to_position END AS "position"
FROM (SELECT c0, c1, c2, at_position AS from_position, to_position, MAX(changed_ms, COALESCE(truncated_ms, changed_ms)) AS from_ms,
  CASE WHEN to_position IS NOT NULL THEN MAX(MAX(changed_ms, COALESCE(truncated_ms, changed_ms)), end_ms) END AS to_ms
FROM (SELECT c0, c1, c2, op, at_position,
  CASE WHEN (next_position IS NULL OR next_origin = origin_id AND cut_position < next_rank) THEN cut_position ELSE next_position END AS to_position,
  CASE WHEN (next_position IS NULL OR next_origin = origin_id AND cut_position < next_rank) THEN cut_ms ELSE next_ms END AS end_ms,
  MAX(at_ms) OVER (PARTITION BY c0 ORDER BY at_position ROWS UNBOUNDED PRECEDING) AS changed_ms,
  MAX(CASE WHEN (next_position IS NULL OR next_origin = origin_id AND cut_position < next_rank) AND op <> 'd' THEN cut_ms END)
    OVER (PARTITION BY c0 ORDER BY at_position ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS truncated_ms
FROM (SELECT changes.*, LEAD(at_position) OVER w AS next_position, LEAD(at_ms) OVER w AS next_ms,
  LEAD(at_rank) OVER w AS next_rank, LEAD(origin_id) OVER w AS next_origin
FROM (SELECT l."id" AS c0, l."after_shop" AS c1, l."after_total" AS c2, l.op, l.origin_id, l."position" AS at_position, (substr(l."position", 1, instr(l."position", '.')) || 'a0' || substr(substr(l."position", instr(l."position", '.') + 1), instr(substr(l."position", instr(l."position", '.') + 1), '.'))) AS at_rank, COALESCE(l.ts_ms, l.captured_ts_ms, 0) AS at_ms,
  (SELECT t."position" FROM "orders_changelog" t WHERE t."id" IS NULL AND t."position" > (substr(l."position", 1, instr(l."position", '.')) || 'a0' || substr(substr(l."position", instr(l."position", '.') + 1), instr(substr(l."position", instr(l."position", '.') + 1), '.'))) AND t.origin_id = l.origin_id AND COALESCE(t.derivation, '') NOT LIKE '%n%' ORDER BY t."position" LIMIT 1) AS cut_position, (SELECT COALESCE(t.ts_ms, t.captured_ts_ms, 0) FROM "orders_changelog" t WHERE t."id" IS NULL AND t."position" > (substr(l."position", 1, instr(l."position", '.')) || 'a0' || substr(substr(l."position", instr(l."position", '.') + 1), instr(substr(l."position", instr(l."position", '.') + 1), '.'))) AND t.origin_id = l.origin_id AND COALESCE(t.derivation, '') NOT LIKE '%n%' ORDER BY t."position" LIMIT 1) AS cut_ms
FROM "orders_changelog" l WHERE l.op <> 't' AND COALESCE(l.derivation, '') NOT LIKE '%n%') changes WINDOW w AS (PARTITION BY c0 ORDER BY at_position)) with_next) with_end WHERE op <> 'd'
UNION ALL
SELECT l."id" AS c0, l."before_shop" AS c1, l."before_total" AS c2, '', l."position", NULL, COALESCE(l.ts_ms, l.captured_ts_ms, 0) FROM "orders_changelog" l
WHERE l.op <> 't' AND l.before_origin IN ('event', 'restored') AND COALESCE(l.derivation, '') NOT LIKE '%n%' AND COALESCE(l.derivation, '') NOT LIKE '%x%'
  AND NOT EXISTS (SELECT 1 FROM "orders_changelog" e WHERE e."id" = l."id" AND COALESCE(e.derivation, '') NOT LIKE '%n%' AND e."position" < l."position")) v CROSS JOIN (SELECT 1 AS weight UNION ALL SELECT -1) signs
WHERE weight = 1 OR to_position IS NOT NULL;
CREATE TABLE "visits" (
  "page" TEXT
);
CREATE TABLE "visits_changelog" (
  "change_id" TEXT,
  "position" TEXT NOT NULL,
  "lsn" INTEGER,
  "op" TEXT NOT NULL,
  "ts_ms" INTEGER,
  "captured_ts_ms" INTEGER,
  "txid" TEXT,
  "before_origin" TEXT,
  "origin_id" INTEGER,
  "last_commit" INTEGER,
  "kafka_offset" INTEGER,
  "derivation" TEXT,
  "before_page" TEXT,
  "after_page" TEXT
);
CREATE UNIQUE INDEX "visits_changelog_idx" ON "visits_changelog" ("change_id", "position");
CREATE VIEW "visits_history" AS SELECT c0 AS "page", strftime('%Y-%m-%d %H:%M:%f', from_ms / 1000.0, 'unixepoch') AS valid_from, strftime('%Y-%m-%d %H:%M:%f', to_ms / 1000.0, 'unixepoch') AS valid_to, from_position, to_position FROM (SELECT c0, CASE WHEN weight > 0 THEN at_position ELSE '' END AS from_position,
  NULLIF(CASE WHEN weight > 0 THEN end_position ELSE at_position END, '~') AS to_position,
  CASE WHEN weight > 0 THEN at_ms END AS from_ms,
  CASE WHEN weight < 0 THEN at_ms WHEN end_ms IS NOT NULL THEN MAX(at_ms, end_ms) END AS to_ms
FROM (SELECT with_height.*, ROW_NUMBER() OVER w AS nth,
  COALESCE(LEAD(at_position) OVER w, cut_position) AS end_position,
  COALESCE(LEAD(at_ms) OVER w, cut_ms) AS end_ms
FROM (SELECT signed_rows.*, CASE WHEN weight < 0 THEN 1 ELSE 0 END + SUM(weight)
  OVER (PARTITION BY c0, cut_position ORDER BY at_position, weight ROWS UNBOUNDED PRECEDING) AS height
FROM (SELECT l."after_page" AS c0, 1 AS weight, l."position" AS at_position, COALESCE(l.ts_ms, l.captured_ts_ms, 0) AS at_ms, cut_position, cut_ms FROM "visits_changelog" l LEFT JOIN (
  SELECT origin_id, "position" AS cut_position, COALESCE(t.ts_ms, t.captured_ts_ms, 0) AS cut_ms,
    LAG("position") OVER (PARTITION BY origin_id ORDER BY "position") AS previous
  FROM "visits_changelog" t WHERE op = 't' AND COALESCE(t.derivation, '') NOT LIKE '%n%') cuts
ON cuts.origin_id = l.origin_id AND l."position" < cut_position AND l."position" > COALESCE(previous, '') WHERE l.op NOT IN ('d', 't')
UNION ALL SELECT l."before_page" AS c0, -1, l."position" AS at_position, COALESCE(l.ts_ms, l.captured_ts_ms, 0) AS at_ms, cut_position, cut_ms FROM "visits_changelog" l LEFT JOIN (
  SELECT origin_id, "position" AS cut_position, COALESCE(t.ts_ms, t.captured_ts_ms, 0) AS cut_ms,
    LAG("position") OVER (PARTITION BY origin_id ORDER BY "position") AS previous
  FROM "visits_changelog" t WHERE op = 't' AND COALESCE(t.derivation, '') NOT LIKE '%n%') cuts
ON cuts.origin_id = l.origin_id AND l."position" < cut_position AND l."position" > COALESCE(previous, '') WHERE l.before_origin IN ('event', 'restored') AND COALESCE(l.derivation, '') NOT LIKE '%n%') signed_rows) with_height WINDOW w AS (PARTITION BY c0, cut_position, height ORDER BY at_position, weight)) paired WHERE weight > 0 OR nth = 1) v;
CREATE VIEW "visits_deltas" AS SELECT c0 AS "page", weight, CASE WHEN weight = 1 THEN from_position ELSE to_position END AS "position"
FROM (SELECT c0, CASE WHEN weight > 0 THEN at_position ELSE '' END AS from_position,
  NULLIF(CASE WHEN weight > 0 THEN end_position ELSE at_position END, '~') AS to_position,
  CASE WHEN weight > 0 THEN at_ms END AS from_ms,
  CASE WHEN weight < 0 THEN at_ms WHEN end_ms IS NOT NULL THEN MAX(at_ms, end_ms) END AS to_ms
FROM (SELECT with_height.*, ROW_NUMBER() OVER w AS nth,
  COALESCE(LEAD(at_position) OVER w, cut_position) AS end_position,
  COALESCE(LEAD(at_ms) OVER w, cut_ms) AS end_ms
FROM (SELECT signed_rows.*, CASE WHEN weight < 0 THEN 1 ELSE 0 END + SUM(weight)
  OVER (PARTITION BY c0, cut_position ORDER BY at_position, weight ROWS UNBOUNDED PRECEDING) AS height
FROM (SELECT l."after_page" AS c0, 1 AS weight, l."position" AS at_position, COALESCE(l.ts_ms, l.captured_ts_ms, 0) AS at_ms, cut_position, cut_ms FROM "visits_changelog" l LEFT JOIN (
  SELECT origin_id, "position" AS cut_position, COALESCE(t.ts_ms, t.captured_ts_ms, 0) AS cut_ms,
    LAG("position") OVER (PARTITION BY origin_id ORDER BY "position") AS previous
  FROM "visits_changelog" t WHERE op = 't' AND COALESCE(t.derivation, '') NOT LIKE '%n%') cuts
ON cuts.origin_id = l.origin_id AND l."position" < cut_position AND l."position" > COALESCE(previous, '') WHERE l.op NOT IN ('d', 't')
UNION ALL SELECT l."before_page" AS c0, -1, l."position" AS at_position, COALESCE(l.ts_ms, l.captured_ts_ms, 0) AS at_ms, cut_position, cut_ms FROM "visits_changelog" l LEFT JOIN (
  SELECT origin_id, "position" AS cut_position, COALESCE(t.ts_ms, t.captured_ts_ms, 0) AS cut_ms,
    LAG("position") OVER (PARTITION BY origin_id ORDER BY "position") AS previous
  FROM "visits_changelog" t WHERE op = 't' AND COALESCE(t.derivation, '') NOT LIKE '%n%') cuts
ON cuts.origin_id = l.origin_id AND l."position" < cut_position AND l."position" > COALESCE(previous, '') WHERE l.before_origin IN ('event', 'restored') AND COALESCE(l.derivation, '') NOT LIKE '%n%') signed_rows) with_height WINDOW w AS (PARTITION BY c0, cut_position, height ORDER BY at_position, weight)) paired WHERE weight > 0 OR nth = 1) v CROSS JOIN (SELECT 1 AS weight UNION ALL SELECT -1) signs
WHERE weight = 1 OR to_position IS NOT NULL;
CREATE TABLE afterimage_view_2975302cb56f_groups(
  count0 INT,
  sum0 TEXT,
  total0 TEXT,
  count1 INT,
  sum1 TEXT,
  total1 TEXT,
  id INT,
  g0 TEXT,
  extreme0 INT
);
CREATE INDEX afterimage_view_2975302cb56f_groups_id ON afterimage_view_2975302cb56f_groups ("id");
CREATE INDEX afterimage_view_2975302cb56f_groups_key ON afterimage_view_2975302cb56f_groups ("g0");
CREATE TABLE afterimage_view_2975302cb56f_values0(
  group_id INT,
  v INT
);
CREATE INDEX afterimage_view_2975302cb56f_values0_order ON afterimage_view_2975302cb56f_values0 ("group_id", "v");
CREATE TABLE by_shop(
  shop TEXT,
  n,
  total,
  top
);
CREATE INDEX afterimage_view_1c36efa66b91 ON "by_shop" ("shop", "n", "total", "top");
INSERT INTO "afterimage_format" VALUES (1);
INSERT INTO "afterimage_tables" VALUES ('afterimage_transactions', 0, NULL, NULL);
INSERT INTO "afterimage_tables" VALUES ('orders', 1, '{"schema":null,"state":"orders","adopted":false,"history":true,"changelog":"orders_changelog","lastChanges":null,"views":["orders_history","orders_deltas"],"key":[0],"formerKeys":[],"columns":[{"name":"id","type":"int64","state":"id","log":["id"],"guessed":true},{"name":"shop","type":"text","state":"shop","log":["before_shop","after_shop"],"optional":true,"guessed":true},{"name":"total","type":"int64","state":"total","log":["before_total","after_total"],"optional":true,"guessed":true}]}', NULL);
INSERT INTO "afterimage_tables" VALUES ('visits', 1, '{"schema":null,"state":"visits","adopted":false,"history":true,"changelog":"visits_changelog","lastChanges":null,"views":["visits_history","visits_deltas"],"key":[],"formerKeys":[],"columns":[{"name":"page","type":"text","state":"page","log":["before_page","after_page"],"optional":true,"guessed":true}]}', NULL);
INSERT INTO "afterimage_progress" VALUES ('orders', 0, 3, 'a0.a0.c600.a1.c600.a3', 600, 1767225600600, 1767225601020, 1798183967136, 'UPSERT');
INSERT INTO "afterimage_progress" VALUES ('visits', 0, 1, 'a0.a0.c530.a1.c530.a2.a0', 530, 1767225600530, 1767225600950, 1798183967113, 'UPSERT');
INSERT INTO "afterimage_origins" VALUES ('orders', 0, 'lsn:shop:shop', 'shop.public.orders', 0);
INSERT INTO "afterimage_origins" VALUES ('visits', 0, 'lsn:shop:shop', 'shop.public.visits', 0);
INSERT INTO "afterimage_cuts" VALUES ('orders', 0, 'a0.a0.c200.a1.c200.a1', 'TRUNCATE', 200, 1767225600200, 1767225600620, NULL, NULL, 1);
INSERT INTO "afterimage_debts" VALUES ('visits', 'fafe6364926da4cb404f9645838ab5f0', X'720000000173001861302E61302E633533302E61312E633533302E61322E6130');
INSERT INTO "afterimage_transactions" VALUES ('fixture', '700', 'a0.c700.a1.c700.a3', NULL, 'its END record', 0, X'72000000062D306C000000000000022972000000017300066F72646572737200000000720000000273000D7075626C69632E6F72646572736C0000000000000001');
INSERT INTO "afterimage_staged" VALUES ('fixture', '700', 'a1.j2523278196', X'72000000097300066F726465727373000643524541544572000000037200000002730010696E7436343B746578743B696E74363472000000016C00000000000000052D7200000002730010696E7436343B746578743B696E74363472000000036C0000000000000005730005736F7574686C0000000000000032720000000373000D6C736E3A73686F703A73686F7073001273686F702E7075626C69632E6F72646572733072000000036C00000000000000006C00000000000002BC6C00000000000002BC2D72000000046C00000000000002BC6C0000019B76DAAABC6C0000019B76DAAC602D7200000000720000000573001273686F702E7075626C69632E6F72646572736C00000000000000006C00000000000000062D6C0000000000000229');
INSERT INTO "afterimage_published" VALUES ('fixture', '600', 1798183967136);
INSERT INTO "afterimage_collections" VALUES ('fixture', 'public.orders', 'shop.public.orders');
INSERT INTO "afterimage_heartbeats" VALUES ('fixture', '__debezium-heartbeat.shop', 0, 1767225601200, NULL, 1798183966944);
INSERT INTO "afterimage_views" VALUES ('by_shop', 'SELECT shop, count(*) AS n, sum(total) AS total, max(total) AS top FROM orders GROUP BY shop', 'fixture', '2975302cb56f', 'afterimage_view_2975302cb56f_groups
afterimage_view_2975302cb56f_values0');
INSERT INTO "orders" VALUES (2, 'north', 20);
INSERT INTO "orders" VALUES (4, 'south', 40);
INSERT INTO "orders_changelog" VALUES (1, 'a0.a0.c100.a0.c100.a0', 100, 'r', 1767225600100, 1767225600520, NULL, NULL, 0, NULL, 0, NULL, NULL, NULL, 'truncated', 10);
INSERT INTO "orders_changelog" VALUES (2, 'a0.a0.c300.a1.c300.a3', 300, 'c', 1767225600300, 1767225600720, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, 'north', 20);
INSERT INTO "orders_changelog" VALUES (3, 'a0.a0.c310.a1.c310.a3', 310, 'c', 1767225600310, 1767225600730, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, 'north', 30);
INSERT INTO "orders_changelog" VALUES (3, 'a0.a0.c400.a1.c400.a2', 400, 'd', 1767225600400, 1767225600820, NULL, 'event', 0, NULL, NULL, NULL, 'north', 30, NULL, NULL);
INSERT INTO "orders_changelog" VALUES (NULL, 'a0.a0.c200.a1.c200.a1', 200, 't', 1767225600200, 1767225600620, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO "orders_changelog" VALUES (4, 'a0.a0.c600.a1.c600.a3', 600, 'c', 1767225600600, 1767225601020, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL, 'south', 40);
INSERT INTO "visits" VALUES ('home');
INSERT INTO "visits" VALUES ('home');
INSERT INTO "visits_changelog" VALUES ('0 c500.a3 09f1aa62afdd4a06bd1898a176a0f1e9', 'a0.a0.c500.a1.c500.a3.a0', 500, 'c', 1767225600500, 1767225600920, NULL, NULL, 0, NULL, NULL, 'r0,0,0', NULL, 'home');
INSERT INTO "visits_changelog" VALUES ('0 c510.a3 09f1aa62afdd4a06bd1898a176a0f1e9', 'a0.a0.c510.a1.c510.a3.a0', 510, 'c', 1767225600510, 1767225600930, NULL, NULL, 0, NULL, NULL, 'r0,0,1', NULL, 'home');
INSERT INTO "visits_changelog" VALUES ('0 c530.a2 fafe6364926da4cb404f9645838ab5f0', 'a0.a0.c530.a1.c530.a2.a0', 530, 'd', 1767225600530, 1767225600950, NULL, 'event', 0, NULL, NULL, NULL, 'cart', NULL);
INSERT INTO "afterimage_view_2975302cb56f_groups" VALUES (1, '1', '1 1 0 0 0 0', 1, '20', '1 20 0 0 0 0', 1, 'north', 20);
INSERT INTO "afterimage_view_2975302cb56f_groups" VALUES (1, '1', '1 1 0 0 0 0', 1, '40', '1 40 0 0 0 0', 2, 'south', 40);
INSERT INTO "afterimage_view_2975302cb56f_values0" VALUES (1, 20);
INSERT INTO "afterimage_view_2975302cb56f_values0" VALUES (2, 40);
INSERT INTO "by_shop" VALUES ('north', 1, 20, 20);
INSERT INTO "by_shop" VALUES ('south', 1, 40, 40);
