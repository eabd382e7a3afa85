"""Saves calls.csv, which is synthetic, as DuckDB and pyarrow do. Run it in this folder."""

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

db = duckdb.connect()
db.sql("SET TimeZone = 'UTC'; CREATE TABLE calls AS FROM 'calls.csv' ORDER BY time DESC")
db.sql("COPY calls TO 'duckdb.parquet'")
db.sql("COPY calls TO 'duckdb.jsonl'")
db.sql("""
    COPY (SELECT [1, 2] AS list, {'a': 1, 'b': [3]} AS nested, * REPLACE (
        session::UUID AS session, time::TIMESTAMP::TIMESTAMP_NS AS time,
        uncached_tokens::UTINYINT AS uncached_tokens, cache_read_tokens::INTEGER AS cache_read_tokens,
        output_tokens::DOUBLE AS output_tokens, edge_usd::DECIMAL(9, 4) AS edge_usd,
        jev_confidence::FLOAT AS jev_confidence, jev_tokens::HUGEINT AS jev_tokens) FROM calls)
    TO 'duckdb-types.parquet' (PARQUET_VERSION v2, COMPRESSION zstd)""")

calls = pa.table(db.sql("FROM calls").arrow())


def cast(**types):
    return calls.cast(pa.schema((f.name, types.get(f.name, f.type)) for f in calls.schema))


def parquet(name, table=calls, **options):
    pq.write_table(table, name, store_schema=False, write_statistics=False, **options)


# Pages of four rows, in chunks that leave their dictionaries midway.
parquet("pyarrow-pages.parquet", compression="lz4", write_batch_size=4, data_page_size=1,
        dictionary_pagesize_limit=40, write_page_checksum=True)
parquet("pyarrow-int96.parquet", compression="gzip", use_deprecated_int96_timestamps=True, row_group_size=12)
parquet("pyarrow-v2.parquet", cast(time=pa.timestamp("ms"), edge_usd=pa.decimal128(20, 6)),
        compression="brotli", data_page_version="2.0", use_dictionary=False,
        column_encoding={"id": "DELTA_BYTE_ARRAY", "model": "DELTA_LENGTH_BYTE_ARRAY",
                         "time": "DELTA_BINARY_PACKED", "jev_confidence": "BYTE_STREAM_SPLIT"})

typed = cast(time=pa.timestamp("s"), model=pa.dictionary(pa.int8(), pa.string()), id=pa.large_string(),
             session=pa.string_view(), turn=pa.uint8(), output_tokens=pa.float64(),
             jev_confidence=pa.float32(), edge_usd=pa.decimal128(20, 6))
typed = typed.append_column("list", pa.array([[1]] * len(calls))).append_column("nothing", pa.nulls(len(calls)))
with pa.ipc.new_file("pyarrow.arrow", typed.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as out:
    out.write_table(typed, max_chunksize=16)
with pa.ipc.new_stream("pyarrow.arrows", calls.schema) as out:
    out.write_table(calls)
