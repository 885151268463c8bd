"""Arrow's columns, through which those of Polars and pandas come too."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ._buffers import RAGGED, Column, lists, nulls_of, strings
from ._objects import from_objects


def from_arrow(column: Any, size: int | None) -> Column:
    column = column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])
    if isinstance(column.type, pa.BaseExtensionType):
        # A tensor is stored as a flat list, as it is in a file.
        column = pa.chunked_array([chunk.storage for chunk in column.chunks], column.type.storage_type)
    kind = column.type
    if column.null_count == len(column):
        # A library that has seen only nulls gives them any type.
        return Column([strings(pa.nulls(len(column), pa.large_binary()))])
    if pa.types.is_dictionary(kind) and _is_text(kind.value_type):
        decoded = [chunk.dictionary.cast(pa.large_binary()).take(chunk.indices) for chunk in column.chunks]
        column = pa.chunked_array(decoded, pa.large_binary())
    if pa.types.is_fixed_size_binary(kind):
        column = column.cast(pa.large_binary())
    if _is_text(column.type):
        return Column([strings(chunk) for chunk in column.chunks if len(chunk)])
    if _is_list(kind) and _is_number((kind.value_type if _is_list(kind.value_type) else kind).value_type):
        chunks, ragged = zip(*(_from_lists(chunk) for chunk in column.chunks if len(chunk)))
        return Column(list(chunks), np.concatenate(ragged), [RAGGED])
    if _is_list(kind) or pa.types.is_union(kind):
        return from_objects(column.to_pylist(), size)
    raise TypeError(f"a column of grids must hold strings or lists of numbers, not {kind}")


def _is_text(kind: Any) -> bool:
    name = str(kind).removeprefix("large_").removesuffix("_view")
    return name in ("string", "binary") or bool(pa.types.is_fixed_size_binary(kind))


def _is_list(kind: Any) -> bool:
    return str(kind).removeprefix("large_").removeprefix("fixed_size_").startswith("list")


def _is_number(kind: Any) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def _lengths(chunk: Any) -> NDArray[np.int64]:
    return np.asarray(chunk.value_lengths().fill_null(0), np.int64)


def _from_lists(chunk: Any) -> tuple[tuple[Any, ...], NDArray[np.uint32]]:
    """Each row's numbers as one list, and a flag for each nested row that is not square."""
    lengths, values, ragged = _lengths(chunk), chunk.flatten(), np.zeros(len(chunk), np.uint32)
    if _is_list(values.type):
        owners, inner = np.repeat(np.arange(len(chunk)), lengths), _lengths(values)
        ragged[owners[inner != lengths[owners]]] = 1
        lengths, values = np.bincount(owners, inner, len(chunk)).astype(np.int64), values.flatten()
    # Arrow gives NaN for a null.
    return lists(lengths, values.to_numpy(zero_copy_only=False), nulls_of(chunk)), ragged
