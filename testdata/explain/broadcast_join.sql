EXPLAIN SELECT name, sum(amount) FROM sales JOIN products USING (pid) GROUP BY name;
