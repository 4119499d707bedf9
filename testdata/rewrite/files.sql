-- The tables that the cases read. Each is small enough to be sampled whole, so that estimates are exact.
COPY (SELECT n AS id, n % 5000 AS cid, n % 97 AS amount FROM range(50000) t(n)) TO 'sales.csv';
COPY (SELECT n AS cid, n % 100 AS city FROM range(5000) t(n)) TO 'customers.csv';
COPY (SELECT n AS city, n % 50 AS region FROM range(100) t(n)) TO 'cities.csv';
COPY (SELECT n AS page, n % 4 AS day FROM range(40) t(n)) TO 'visits' (FORMAT csv, PARTITION_BY (day));
COPY (SELECT n AS id FROM range(100) t(n)) TO 'hundred.parquet';
COPY (SELECT n AS id, {'name': 'u' || n, 'team': {'id': n % 3}} AS actor FROM range(9) t(n)) TO 'events.jsonl';
COPY (SELECT [{'sku': 'x' || n, 'n': n, 'note': 'long'}] AS items FROM range(9) t(n)) TO 'baskets.parquet';
COPY (SELECT n AS weekday, 'day ' || n AS title FROM range(97) t(n)) TO 'titles.csv';
