EXPLAIN SELECT pid, id FROM sales WHERE cid IN (SELECT cid FROM customers WHERE city = 7)
QUALIFY row_number() OVER (PARTITION BY pid ORDER BY amount DESC) <= 3;
