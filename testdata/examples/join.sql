-- The map-side join: pd is small, so every map task gets a copy and no reducer runs.
-- Put EXPLAIN before SELECT to see the plan and its reasons.
CREATE EXTERNAL TABLE orders (id BIGINT, pid TEXT, amount BIGINT) LOCATION 'orders.txt';
CREATE EXTERNAL TABLE pd (pid TEXT, pname TEXT) LOCATION 'pd.txt';

SELECT o.id, pd.pname, o.amount
FROM orders o LEFT JOIN pd ON o.pid = pd.pid;
