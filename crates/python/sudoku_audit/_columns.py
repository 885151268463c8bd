"""Turns strings, arrays and data-frame columns into buffers, without a copy where the layout allows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

SIDES = (4, 6, 9, 16)
CELLS = tuple(side * side for side in SIDES)


@dataclass
class Column:
    """Chunks as the native module takes them. Numbers always come as one chunk."""

    chunks: list[Any]
    is_single: bool = False


def to_column(grids: Any, size: int | None) -> Column:
    if isinstance(grids, (str, bytes)):
        return Column(_from_arrow(pa.array([grids]), size).chunks, is_single=True)
    if hasattr(grids, "columns"):
        if len(grids.columns) not in CELLS:
            raise TypeError("pass one column of the table, or a table with one column for each cell")
        return _from_numpy(np.asarray(grids), size)
    if isinstance(grids, (list, tuple)):
        return _from_list(grids, size)
    if hasattr(grids, "iloc"):
        return _from_arrow(_convert(grids), size)
    if isinstance(grids, (pa.Array, pa.ChunkedArray)):
        return _from_arrow(grids, size)
    if hasattr(grids, "__arrow_c_stream__"):
        return _from_arrow(pa.chunked_array(grids), size)
    if hasattr(grids, "__arrow_c_array__"):
        return _from_arrow(pa.array(grids), size)
    if hasattr(grids, "__array__"):
        return _from_numpy(np.asanyarray(grids), size)
    raise TypeError(f"expected strings, an array or a data-frame column, not {type(grids).__name__}")


def _convert(items: Any) -> Any:
    try:
        return pa.array(items, from_pandas=True)
    except (pa.ArrowException, OverflowError) as error:
        raise TypeError(f"the rows must be all strings or all lists of numbers: {error}") from None


def _from_list(items: Any, size: int | None) -> Column:
    first = next((item for item in items if item is not None), None)
    is_one_grid = isinstance(first, list) and len(first) == len(items) in SIDES and not isinstance(first[0], list)
    if is_one_grid or isinstance(first, (int, np.ndarray)):
        is_masked = any(map(np.ma.isMaskedArray, items))
        return _from_numpy(np.ma.stack(items) if is_masked else np.asarray(items), size)
    return _from_arrow(_convert(items), size)


def _from_numpy(array: NDArray[Any], size: int | None) -> Column:
    if array.dtype.kind in "OSUT" and array.ndim == 1:
        # Arrow would cut a string of NumPy's at its first NUL.
        return _from_arrow(_convert(array.tolist()), size)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"grids must be strings, integers or floats, not a {array.ndim}-D array of {array.dtype}")
    array = np.asarray(np.ma.filled(array, 0))
    shape = array.shape
    is_square = array.ndim >= 2 and shape[-1] == shape[-2] in SIDES and size in (None, shape[-1])
    if shape == (16, 16) and size is None:
        raise ValueError("this could be one 16×16 grid or sixteen 4×4 grids; pass size=16 or size=4")
    if not is_square:
        if not shape or shape[-1] not in CELLS or (size is not None and shape[-1] != size * size):
            side = size or 9
            raise ValueError(f"expected an array of N×{side * side} or N×{side}×{side}, not of shape {shape}")
        array = array[..., np.newaxis, :]
    if array.ndim > 3:
        raise ValueError(f"expected an array of N×81 or N×9×9, not of shape {shape}")
    return Column([_as_native(array if array.ndim == 3 else array[np.newaxis])], is_single=array.ndim == 2)


def _as_native(array: NDArray[Any]) -> NDArray[Any]:
    """The sign of an integer does not matter: what it changes is out of range either way."""
    kind, width = array.dtype.kind, array.dtype.itemsize
    native = array.dtype.newbyteorder("=") if kind != "f" or width in (4, 8) else np.dtype(np.float64)
    array = np.require(array, native, ["ALIGNED"])
    return array if kind == "f" else array.view(np.uint8 if width == 1 else f"i{width}")


def _is_list(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def _from_arrow(column: Any, size: int | None) -> Column:
    if pa.types.is_dictionary(column.type):
        dictionaries = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
        decoded = [chunk.dictionary.cast(pa.large_binary()).take(chunk.indices) for chunk in dictionaries]
        column = pa.chunked_array(decoded, pa.large_binary())
    if pa.types.is_null(column.type) or pa.types.is_fixed_size_binary(column.type):
        column = column.cast(pa.large_binary())
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    if _is_list(column.type):
        whole = chunks[0] if len(chunks) == 1 else column.combine_chunks()
        return Column([_as_native(_from_lists(whole, size)[:, np.newaxis])])
    if str(column.type).removeprefix("large_").removesuffix("_view") not in ("string", "binary"):
        raise TypeError(f"a column of grids must hold strings or lists of numbers, not {column.type}")
    return Column([_from_strings(chunk) for chunk in chunks if len(chunk)])


def _from_strings(chunk: Any) -> tuple[Any, ...]:
    _, index, *data = (np.frombuffer(buffer or b"", np.uint8) for buffer in chunk.buffers())
    nulls = chunk.is_null().to_numpy(zero_copy_only=False) if chunk.null_count else None
    start, end = chunk.offset, chunk.offset + len(chunk)
    if str(chunk.type).endswith("_view"):
        return index[16 * start : 16 * end], data, nulls
    width = 8 if str(chunk.type).startswith("large_") else 4
    return index[width * start : width * (end + 1)].view(f"i{width}"), data[0], nulls


def _lengths(lists: Any) -> NDArray[np.int64]:
    return np.asarray(lists.value_lengths().fill_null(0), np.int64)


def _from_lists(lists: Any, size: int | None) -> NDArray[Any]:
    """N×cells numbers. A row that is null or misshapen is filled with a value that is out of range."""
    lengths, values = _lengths(lists), lists.flatten()
    is_nested = _is_list(values.type)
    usual = int(np.bincount(np.minimum(lengths, 257), minlength=2)[1:].argmax()) + 1
    side = size or next((side for side in SIDES if usual == (side if is_nested else side * side)), 9)
    is_good = lengths == (side if is_nested else side * side)
    if is_nested:
        owners, inner = np.repeat(np.arange(len(lists)), lengths), _lengths(values)
        is_good[owners[inner != side]] = False
        lengths, values = np.bincount(owners, inner, len(lists)).astype(np.int64), values.flatten()
    if not (pa.types.is_integer(values.type) or pa.types.is_floating(values.type) or pa.types.is_null(values.type)):
        raise TypeError(f"the lists must hold numbers, not {values.type}")
    values = values.cast(pa.uint8()) if pa.types.is_null(values.type) else values
    numbers: NDArray[Any] = np.asarray(values.fill_null(0) if values.null_count else values)
    if is_good.all():
        return numbers.reshape(-1, side * side)
    grids = np.full((len(lists), side * side), 127, numbers.dtype)
    grids[is_good] = numbers[np.repeat(is_good, lengths)].reshape(-1, side * side)
    return grids
