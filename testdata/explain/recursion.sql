EXPLAIN ANALYZE
WITH RECURSIVE reached(cid) AS (SELECT 7 UNION SELECT favourite FROM customers JOIN reached USING (cid))
SELECT count(*) FROM reached;
