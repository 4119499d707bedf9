-- Word count with a hot key: `a` is nearly half of the text, and a combiner spares one reducer that load.
-- Put EXPLAIN before SELECT to see the plan, and SET aggregate_strategy = 'salted' for the two-job cure.
SELECT word, count(*) AS n
FROM read_lines('words.txt') LATERAL VIEW explode(string_split(line, ' ')) w AS word
GROUP BY word
ORDER BY n DESC, word;
