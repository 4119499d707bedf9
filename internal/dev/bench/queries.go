//go:build unix

package main

import "strings"

type query struct {
	name, sql string
	contrasts []string // settings to time beside the plan that mrq picks
}

func (q query) ordered() bool { return strings.Contains(q.sql, "ORDER BY") }

const tight = "memory_limit=128MB"

var queries = []query{
	{"map_join", `SELECT o.order_id, o.pid, o.amount, pd.pname FROM orders o LEFT JOIN pd ON o.pid = pd.pid`,
		[]string{"join_strategy=shuffle"}},
	{"join_group", `SELECT pname, count(*) AS n, sum(amount * price) AS revenue
		FROM orders JOIN pd USING (pid) GROUP BY pname ORDER BY revenue DESC, pname`,
		[]string{"join_strategy=shuffle"}},
	{"word_count", `SELECT word, count(*) AS n FROM (SELECT unnest(string_split(line, ' ')) AS word FROM words) w
		GROUP BY word ORDER BY n DESC, word`,
		[]string{"aggregate_strategy=direct"}},
	{"hot_distinct", `SELECT site, count(DISTINCT visitor) AS visitors, sum(bytes) AS bytes
		FROM events GROUP BY site ORDER BY visitors DESC, site`,
		[]string{"aggregate_strategy=direct", tight}},
	{"skew_join", `SELECT city, count(*) AS n, sum(amount) AS items, max(name) AS last_name
		FROM orders LEFT JOIN users USING (user_id) GROUP BY city ORDER BY n DESC, city`,
		[]string{tight}},
	{"many_groups", `SELECT visitor, count(*) AS hits, sum(bytes) AS bytes, max(ts) AS last_seen
		FROM events GROUP BY visitor ORDER BY bytes DESC, visitor LIMIT 100`,
		[]string{tight}},
	{"filter_scan", `SELECT status, count(*) AS hits, avg(bytes) AS mean_bytes FROM events
		WHERE path LIKE '%ab%' AND ts >= TIMESTAMP '2025-01-02 00:00:00' AND status <> 304 GROUP BY status ORDER BY status`, nil},
	{"top_per_group", `SELECT site, event_id, bytes FROM events
		QUALIFY row_number() OVER (PARTITION BY site ORDER BY bytes DESC, event_id) <= 3 ORDER BY site, bytes DESC, event_id`, nil},
	{"total_sort", `SELECT pid, price, order_id FROM orders ORDER BY pid, price DESC, order_id`, []string{tight}},
	{"hot_window", `SELECT site, max(recent) AS peak FROM (SELECT site,
		sum(bytes) OVER (PARTITION BY site ORDER BY event_id ROWS 500 PRECEDING) AS recent FROM events) t
		GROUP BY site ORDER BY site`,
		[]string{"window_strategy=whole", tight}},
	{"hot_median", `SELECT site, median(bytes) AS middle FROM events GROUP BY site ORDER BY site`, []string{tight}},
	{"rollup", `SELECT status, year(ts) AS y, count(DISTINCT visitor) AS visitors, sum(bytes) AS bytes
		FROM events GROUP BY ROLLUP (status, year(ts)) ORDER BY status, y`, nil},
}

// namedQueries run only when they are asked for by name.
var namedQueries = []query{
	{"sessions", `SELECT site, count(DISTINCT visit) AS visits, max(visit) AS last_visit
		FROM (SELECT site, sum(opens) OVER (PARTITION BY site ORDER BY event_id ROWS UNBOUNDED PRECEDING) AS visit
			FROM (SELECT site, event_id, CASE
					WHEN ts <= lag(ts) OVER (PARTITION BY site ORDER BY event_id) + INTERVAL 8 SECOND THEN 0 ELSE 1
				END AS opens FROM events) marked) numbered
		GROUP BY site ORDER BY site`, nil},
	{"components", `SELECT members, count(*) AS components FROM (
		WITH RECURSIVE links AS (SELECT a, b FROM edges UNION ALL SELECT b, a FROM edges),
		reach(node, origin) AS (SELECT a, a FROM links
			UNION SELECT b, origin FROM reach JOIN links ON a = node WHERE origin < b)
		SELECT count(*) AS members FROM (SELECT min(origin) AS component FROM reach GROUP BY node) c GROUP BY component) m
		GROUP BY members ORDER BY members`, []string{tight}},
}

// shortQuery is over in milliseconds at any scale, so it shows what an optimisation does to the start of a process.
var shortQuery = query{"short",
	`SELECT substr(pname, 1, 2) AS brand, count(*) AS n FROM pd GROUP BY ALL ORDER BY ALL`, nil}
