"""Parquet and Feather."""

from collections.abc import Iterator
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from engine.data.readers.rows import CHUNK_CELLS, Chunk, Rows, tidy
from engine.data.readers.streams import size_of
from engine.errors import InputError
from engine.limits import require_columns


def read_columnar(file: IO[bytes], parquet: bool) -> Rows:
    format = "parquet" if parquet else "feather"
    try:
        if parquet:
            reader = pyarrow.parquet.ParquetFile(file, pre_buffer=False)
            schema, rows = reader.schema_arrow, reader.metadata.num_rows
            batches = reader.iter_batches(max(1, CHUNK_CELLS // max(1, len(schema))), use_threads=False)
        else:
            reader = pa.ipc.open_file(file)
            schema, rows = reader.schema, sum(len(reader.get_batch(at)) for at in range(reader.num_record_batches))
            batches = map(reader.get_batch, range(reader.num_record_batches))
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise _damaged(format, error) from None
    require_columns(len(schema))
    if not rows:  # its columns still count
        batches = iter([pa.RecordBatch.from_pylist([], schema)])
    return Rows(_chunks(batches, format), {"format": format}, max(size_of(file), 8 * rows * len(schema)), typed=True)


def _chunks(batches: Iterator[pa.RecordBatch], format: str) -> Iterator[Chunk]:
    # Whole numbers with gaps would become floats, and long ids would lose digits.
    whole = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    try:
        for batch in batches:
            batch.validate(full=True)  # damaged offsets would crash the process
            yield tidy(batch.replace_schema_metadata().to_pandas(types_mapper=whole.get, date_as_object=False))
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise _damaged(format, error) from None


def _damaged(format: str, error: Exception) -> InputError:
    return InputError(f"The {format.title()} file is cut short or damaged ({str(error).splitlines()[0][:100]}).")
