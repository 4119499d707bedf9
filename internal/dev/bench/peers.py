"""Runs one query in Polars, DataFusion or ClickHouse, for the benchmark.

Its arguments are the engine, the query, a file for the answer, and a file for each table. It prints the seconds that
the query took, which leave out the start of Python and of the engine.
"""

import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

Runner = Callable[[str, str], None]


def polars(tables: list[Path]) -> Runner:
    library = import_module("polars")

    def run(sql: str, answer: str) -> None:
        context = library.SQLContext({table.stem: library.scan_parquet(table) for table in tables})
        context.execute(sql.replace("string_split", "string_to_array")).sink_csv(answer)

    return run


def datafusion(tables: list[Path]) -> Runner:
    context = import_module("datafusion").SessionContext()

    def run(sql: str, answer: str) -> None:
        for table in tables:
            context.register_parquet(table.stem, table)
        context.sql(sql.replace("string_split", "string_to_array")).write_csv(answer, with_header=True)

    return run


def clickhouse(tables: list[Path]) -> Runner:
    session = import_module("chdb.session").Session()
    session.query("SET join_use_nulls = 1, group_by_use_nulls = 1, format_csv_null_representation = ''")
    session.query("SET engine_file_truncate_on_insert = 1")

    def run(sql: str, answer: str) -> None:
        for table in tables:
            session.query(f"CREATE VIEW {table.stem} AS SELECT * FROM file('{table}')")
        sql = sql.replace("unnest(string_split(line, ' '))", "arrayJoin(splitByChar(' ', assumeNotNull(line)))")
        sql = sql.replace("median(", "quantileExactInclusive(0.5)(")
        session.query(f"INSERT INTO FUNCTION file('{answer}', CSVWithNames) {sql}")

    return run


def main(engine: str, sql: str, answer: str, *tables: str) -> None:
    engines = {"Polars": polars, "DataFusion": datafusion, "ClickHouse": clickhouse}
    run = engines[engine]([Path(table) for table in tables])
    start = time.perf_counter()
    run(sql.replace("year(ts)", "extract(year FROM ts)"), answer)
    print(time.perf_counter() - start)


main(*sys.argv[1:])
