"""Writes small binary files for the fuzzer to start from, into the folder that is given."""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
from harness import ROOT
from pyarrow import feather
from tables import write_workbook

folder = Path(sys.argv[1])
grids = (ROOT / "data" / "puzzles.txt").read_text().replace(".", "0").split()[:3]
cells = np.array([list(map(int, grid)) for grid in grids], np.uint8)

table = pa.table({"id": [1, 2, 3], "puzzle": pa.array(grids).dictionary_encode(), "solution": cells.tolist()})
feather.write_feather(table, folder / "feather", "lz4")
with pa.ipc.new_stream(str(folder / "stream"), table.schema) as stream:
    stream.write_table(table)

np.save(folder / "strings.npy", np.array(grids))
np.save(folder / "one-hot.npy", np.eye(10, dtype=np.uint8)[cells])
np.savez(folder / "pairs.npz", x=cells, y=cells, rating=np.arange(3))

write_workbook(folder / "xlsx", (["1", grid] for grid in grids))
