EXPLAIN SELECT w, count(*) AS n FROM words LATERAL VIEW explode(string_split(line, ' ')) t AS w GROUP BY w ORDER BY n DESC;
