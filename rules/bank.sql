-- axkit rules 2: 2 grounded rules with 2 conditions
-- kind: grounded
-- classes: "fraud", "ok"
-- features: any
-- node_table: "accounts.csv", id "account_id"
-- edge_table: "transfers.csv", source "from_account", target "to_account", weight "amount", repeats "sum", unknown "refuse"
-- column: "age" number, low 18, high 84, fill 52, whole, missing
-- column: "balance" number, low -1465.4, high 151520.94, fill 1300.22
-- column: "country" category, of "CY" "DE" "FR" "GB" "NA" "US"
-- column: "plan" category, of "basic" "plus" "prepaid"
-- column: "opened" date, low 17532, high 20031, fill 18824, whole
-- edges: directed
-- weights: required
-- propagation: loops replace, loop_weight 1, normalized, forward
-- hop_weights: 0, 1
-- model: "f77631c2851789df"
-- fitted: "3,200 nodes"
-- The first rule that holds gives the class.
-- own(...) sums the node's own features.
-- mean(...) is an average over those other nodes, or 0 if there are none.
--
-- R1 "fraud" if own("plan" = "prepaid") and mean("country" = "CY" over senders by weight) >= 0.24
-- R2 "ok" otherwise
--
-- For SQLite, DuckDB and PostgreSQL. Returns (id, class, rule) for each node, with NULLs where no rule fires.
-- Reads two tables, whose columns may be typed or be text:
--   "accounts"("account_id", "country", "plan")
--   "transfers"("from_account", "to_account", "amount")
-- Input that breaks the contract stops the query with an error whose text names the cause.
WITH
_given AS MATERIALIZED (
  SELECT DISTINCT COALESCE(TRIM(CAST(t."account_id" AS TEXT)), '') AS node, t."account_id" AS id, t."country" AS c0, t."plan" AS c1
  FROM "accounts" t),
_nodes(node, id) AS MATERIALIZED (
  SELECT node, id FROM _given WHERE node <> ''),
_written(node, name, cell, value) AS MATERIALIZED (
  SELECT node, 'country', COALESCE(TRIM(CAST(c0 AS TEXT)), ''), CAST(NULL AS DOUBLE PRECISION) FROM _given
  UNION ALL SELECT node, 'plan', COALESCE(TRIM(CAST(c1 AS TEXT)), ''), CAST(NULL AS DOUBLE PRECISION) FROM _given
  UNION ALL SELECT NULL, NULL, NULL, NULL FROM _nodes WHERE node <> node /* no rows; the planner now expects many */),
_categories(name, cell, feature) AS MATERIALIZED (
  VALUES
    ('country', 'CY', 'country=CY'),
    ('plan', 'prepaid', 'plan=prepaid')),
_encoded(node, feature, value) AS MATERIALIZED (
  SELECT node, feature, 1e0 FROM _written w
    JOIN _categories c ON c.name = w.name AND c.cell = w.cell),
_cells(node, feature, value) AS MATERIALIZED (
  SELECT node, feature, CASE  -- a float32 stands for the decimal that it prints as
    WHEN e IS NULL OR x * POWER(10, 10 - e) = ROUND(x * POWER(10, 10 - e)) THEN x
    WHEN ROUND(x * POWER(10, 6 - e)) / POWER(10, 6 - e) * 536870913e0 - (ROUND(x * POWER(10, 6 - e)) / POWER(10, 6 - e) * 536870913e0 - ROUND(x * POWER(10, 6 - e)) / POWER(10, 6 - e)) = x THEN ROUND(x * POWER(10, 6 - e)) / POWER(10, 6 - e)
    WHEN ROUND(x * POWER(10, 7 - e)) / POWER(10, 7 - e) * 536870913e0 - (ROUND(x * POWER(10, 7 - e)) / POWER(10, 7 - e) * 536870913e0 - ROUND(x * POWER(10, 7 - e)) / POWER(10, 7 - e)) = x THEN ROUND(x * POWER(10, 7 - e)) / POWER(10, 7 - e)
    WHEN ROUND(x * POWER(10, 8 - e)) / POWER(10, 8 - e) * 536870913e0 - (ROUND(x * POWER(10, 8 - e)) / POWER(10, 8 - e) * 536870913e0 - ROUND(x * POWER(10, 8 - e)) / POWER(10, 8 - e)) = x THEN ROUND(x * POWER(10, 8 - e)) / POWER(10, 8 - e)
    WHEN ROUND(x * POWER(10, 9 - e)) / POWER(10, 9 - e) * 536870913e0 - (ROUND(x * POWER(10, 9 - e)) / POWER(10, 9 - e) * 536870913e0 - ROUND(x * POWER(10, 9 - e)) / POWER(10, 9 - e)) = x THEN ROUND(x * POWER(10, 9 - e)) / POWER(10, 9 - e)
    ELSE x END
  FROM (SELECT node, feature, x, CASE WHEN (x <> ROUND(x) OR ABS(x) > 9007199254740992.0e0)
      AND ABS(x) > 1e-37 AND ABS(x) < 1e+38 AND x * 536870913e0 - (x * 536870913e0 - x) = x
      THEN FLOOR(LOG10(ABS(x))) + 1 END AS e
    FROM (SELECT node, feature, CAST(value AS DOUBLE PRECISION) AS x FROM _encoded WHERE value <> 0) AS doubles) AS sized
  UNION ALL SELECT NULL, NULL, NULL FROM _nodes WHERE node <> node /* no rows; the planner now expects many */),
_sent(source, target, cell, weight) AS MATERIALIZED (
  SELECT COALESCE(TRIM(CAST(t."from_account" AS TEXT)), ''), COALESCE(TRIM(CAST(t."to_account" AS TEXT)), ''),
    COALESCE(TRIM(CAST(t."amount" AS TEXT)), ''),
    CASE WHEN LOWER(COALESCE(TRIM(CAST(t."amount" AS TEXT)), '')) IN ('true', 'yes') THEN 1e0
      WHEN LOWER(COALESCE(TRIM(CAST(t."amount" AS TEXT)), '')) IN ('false', 'no') THEN 0e0
      WHEN LOWER(COALESCE(TRIM(CAST(t."amount" AS TEXT)), ''))
      NOT IN ('', '#n/a', '-', '.', '?', '\n', 'n/a', 'na', 'nan', 'nat', 'none', 'null') THEN CAST(t."amount" AS DOUBLE PRECISION) END
  FROM "transfers" t
  UNION ALL SELECT NULL, NULL, NULL, NULL FROM _nodes WHERE node <> node /* no rows; the planner now expects many */),
_known(source, target, cell, weight) AS MATERIALIZED (
  SELECT source, target, cell, weight
  FROM _sent e JOIN _nodes s ON s.node = e.source JOIN _nodes r ON r.node = e.target),
_median(middle) AS MATERIALIZED (
  SELECT MIN(weight) FROM (SELECT weight, ROW_NUMBER() OVER (ORDER BY weight) AS place,
    COUNT(*) OVER () AS total FROM _known WHERE weight IS NOT NULL) AS ranked
  WHERE 2 * place >= total),
_listed(source, target, weight) AS MATERIALIZED (
  SELECT source, target, CASE  -- a float32 stands for the decimal that it prints as
    WHEN e IS NULL OR x * POWER(10, 10 - e) = ROUND(x * POWER(10, 10 - e)) THEN x
    WHEN ROUND(x * POWER(10, 6 - e)) / POWER(10, 6 - e) * 536870913e0 - (ROUND(x * POWER(10, 6 - e)) / POWER(10, 6 - e) * 536870913e0 - ROUND(x * POWER(10, 6 - e)) / POWER(10, 6 - e)) = x THEN ROUND(x * POWER(10, 6 - e)) / POWER(10, 6 - e)
    WHEN ROUND(x * POWER(10, 7 - e)) / POWER(10, 7 - e) * 536870913e0 - (ROUND(x * POWER(10, 7 - e)) / POWER(10, 7 - e) * 536870913e0 - ROUND(x * POWER(10, 7 - e)) / POWER(10, 7 - e)) = x THEN ROUND(x * POWER(10, 7 - e)) / POWER(10, 7 - e)
    WHEN ROUND(x * POWER(10, 8 - e)) / POWER(10, 8 - e) * 536870913e0 - (ROUND(x * POWER(10, 8 - e)) / POWER(10, 8 - e) * 536870913e0 - ROUND(x * POWER(10, 8 - e)) / POWER(10, 8 - e)) = x THEN ROUND(x * POWER(10, 8 - e)) / POWER(10, 8 - e)
    WHEN ROUND(x * POWER(10, 9 - e)) / POWER(10, 9 - e) * 536870913e0 - (ROUND(x * POWER(10, 9 - e)) / POWER(10, 9 - e) * 536870913e0 - ROUND(x * POWER(10, 9 - e)) / POWER(10, 9 - e)) = x THEN ROUND(x * POWER(10, 9 - e)) / POWER(10, 9 - e)
    ELSE x END
  FROM (SELECT source, target, x, CASE WHEN (x <> ROUND(x) OR ABS(x) > 9007199254740992.0e0)
      AND ABS(x) > 1e-37 AND ABS(x) < 1e+38 AND x * 536870913e0 - (x * 536870913e0 - x) = x
      THEN FLOOR(LOG10(ABS(x))) + 1 END AS e
    FROM (SELECT source, target, CAST(COALESCE(weight, middle) AS DOUBLE PRECISION) AS x FROM _known CROSS JOIN _median) AS doubles) AS sized),
_links(source, target, weight) AS MATERIALIZED (
  SELECT source, target, SUM(weight) FROM _listed GROUP BY source, target),
_breach(cause) AS MATERIALIZED (
  SELECT CASE
    WHEN (SELECT COUNT(*) FROM (SELECT node FROM _nodes GROUP BY node HAVING COUNT(*) > 1) AS twice) > 0
      THEN 'a node is listed twice, with different values'
    WHEN (SELECT COUNT(*) FROM _written WHERE node = '' AND cell <> '') > 0
      THEN 'a node has no id'
    WHEN (SELECT COUNT(*) FROM _sent WHERE source <> '' OR target <> '') > (SELECT COUNT(*) FROM _known)
      THEN 'an edge names an unknown node'
    WHEN (SELECT COUNT(*) FROM _known WHERE weight IS NOT NULL AND NOT (LOWER(cell) IN ('true', 'yes', 'false', 'no') OR (cell NOT LIKE '%.%.%' AND (LOWER(LTRIM(LTRIM(cell, '+-'), '0123456789.')) = ''
      OR LTRIM(LTRIM(LOWER(LTRIM(LTRIM(cell, '+-'), '0123456789.')), 'e+-'), '0123456789') = '' AND LOWER(cell) LIKE '%_e_%')))) > 0
      THEN 'column "amount" holds text that is no plain number; give it a type'
    WHEN (SELECT COUNT(*) FROM _listed WHERE weight IS NULL) > 0
      THEN 'column "amount" holds no weights'
    WHEN (SELECT COUNT(*) FROM _links) > 0 AND NOT (SELECT COUNT(*) FROM _links WHERE weight <> 1) > 0
      THEN 'the rules are for weighted edges, but these have no weights'
  END),
_facts(fact, quantity, weight, cut, above) AS MATERIALIZED (
  VALUES
    (0, 0, 1.0e0, 0.5e0, 1),
    (1, 1, 1.0e0, 0.5e0, 1)),
_tested(fact, feature) AS MATERIALIZED (
  VALUES
    (0, 'plan=prepaid'),
    (1, 'country=CY')),
_found(node, fact, value) AS MATERIALIZED (
  SELECT node, fact, SUM(c.value)
  FROM _cells c JOIN _tested t ON t.feature = c.feature GROUP BY node, fact
  UNION ALL SELECT NULL, NULL, NULL FROM _nodes WHERE node <> node /* no rows; the planner now expects many */),
_parts(node, quantity, value) AS MATERIALIZED (
  SELECT n.node, quantity, CAST(weight AS DOUBLE PRECISION) FROM _nodes n CROSS JOIN _facts f
    LEFT JOIN _found v ON v.node = n.node AND v.fact = f.fact
    WHERE CASE WHEN COALESCE(v.value, 0) >= cut THEN 1 ELSE 0 END = above),
_own(node, quantity, value, size) AS MATERIALIZED (
  SELECT node, quantity, SUM(value), SUM(ABS(value)) FROM _parts GROUP BY 1, 2
  UNION ALL SELECT NULL, NULL, NULL, NULL FROM _nodes WHERE node <> node /* no rows; the planner now expects many */),
_arcs(source, target, weight) AS MATERIALIZED (
  SELECT source, target, weight FROM _links),
_senders(node, other, weight, total, members) AS MATERIALIZED (
  SELECT node, other, weight, SUM(ABS(weight)) OVER (PARTITION BY node), COUNT(*) OVER (PARTITION BY node)
  FROM (SELECT target AS node, source AS other, weight FROM _arcs) AS side
  WHERE node <> other AND weight <> 0
  UNION ALL SELECT NULL, NULL, NULL, NULL, NULL FROM _nodes WHERE node <> node /* no rows; the planner now expects many */),
_shares(node, quantity, value, size) AS MATERIALIZED (
  SELECT node, -1, CAST(0 AS DOUBLE PRECISION), CAST(0 AS DOUBLE PRECISION) FROM _nodes
  UNION ALL SELECT node, quantity, value, size FROM _own WHERE quantity IN (0)
  UNION ALL SELECT s.node, quantity, weight / total * value, ABS(weight / total) * size
    FROM _senders s JOIN _own o ON o.node = s.other WHERE quantity IN (1)),
_settled(node, quantity, value) AS MATERIALIZED (
  SELECT node, quantity, COALESCE(ROUND(value * scale) / scale, value)  -- without rounding errors
  FROM (SELECT node, quantity, SUM(value) AS value,
    CASE WHEN SUM(size) > 1e-290 AND SUM(size) < 10000000000000.0e0
      THEN POWER(10, 13 - FLOOR(LOG10(SUM(size)))) END AS scale
    FROM _shares GROUP BY 1, 2) AS sums),
_quantities AS MATERIALIZED (
  SELECT node,
    SUM(CASE quantity WHEN 0 THEN value ELSE 0 END) AS q0,
    SUM(CASE quantity WHEN 1 THEN value ELSE 0 END) AS q1
  FROM _settled GROUP BY node),
_decided(node, place) AS MATERIALIZED (
  SELECT node, CASE
    WHEN q0 >= 1.0e0 AND q1 >= 0.23999999999997598e0 THEN 0
    WHEN 1 = 1 THEN 1
  END FROM _quantities),
_outcomes(place, class, rule) AS MATERIALIZED (
  VALUES
    (0, 'fraud', 'R1'),
    (1, 'ok', 'R2'))
SELECT n.id, o.class, o.rule
FROM _nodes n LEFT JOIN _decided d ON d.node = n.node
  LEFT JOIN _outcomes o ON o.place = d.place
WHERE (SELECT CASE WHEN COUNT(cause) = 0 THEN 0 ELSE LENGTH(json('{}') ->> ('$: ' || MIN(cause))) + CAST(MIN(cause) AS INTEGER) END FROM _breach) = 0;
