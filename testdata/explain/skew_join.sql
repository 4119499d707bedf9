SET reducers = 16;
EXPLAIN ANALYZE SELECT id, name FROM sales FULL JOIN products USING (pid);
