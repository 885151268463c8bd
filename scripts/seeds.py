"""Writes small binary files for the fuzzer to start from, into the folder that is given."""

import sys
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from harness import ROOT
from pyarrow import feather

RELATION = (
    '<Relationships><Relationship Id="a" Target="{1}" '
    'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{0}"/></Relationships>'
)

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

rows = "".join(f'<row><c><v>1</v></c><c t="inlineStr"><is><t>{grid}</t></is></c></row>' for grid in grids)
with zipfile.ZipFile(folder / "xlsx", "w") as book:
    book.writestr("_rels/.rels", RELATION.format("officeDocument", "xl/workbook.xml"))
    book.writestr("xl/_rels/workbook.xml.rels", RELATION.format("worksheet", "worksheets/a.xml"))
    book.writestr("xl/workbook.xml", '<workbook><sheets><sheet name="a" r:id="a"/></sheets></workbook>')
    book.writestr("xl/worksheets/a.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>")
