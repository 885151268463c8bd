"""Writes lines of `puzzle,solution` in the format that the second name's extension stands for."""

import sqlite3
import sys
import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import feather, parquet

RELATION = (
    '<Relationships><Relationship Id="a" Target="{1}" '
    'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{0}"/></Relationships>'
)


def write_workbook(path: Path, rows: Iterable[Iterable[str]]) -> None:
    cell = '<c t="inlineStr"><is><t>{}</t></is></c>'
    sheet = "".join(f"<row>{''.join(map(cell.format, row))}</row>" for row in rows)
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("_rels/.rels", RELATION.format("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", RELATION.format("worksheet", "worksheets/a.xml"))
        book.writestr("xl/workbook.xml", '<workbook><sheets><sheet name="a" r:id="a"/></sheets></workbook>')
        book.writestr("xl/worksheets/a.xml", f"<worksheet><sheetData>{sheet}</sheetData></worksheet>")


def main(source: Path, target: Path) -> None:
    rows = [line.split(",") for line in source.read_text().split()]
    table = pa.table(list(zip(*rows)), ["puzzle", "solution"])
    if target.suffix == ".parquet":
        parquet.write_table(table, target)
    elif target.suffix == ".arrow":
        feather.write_feather(table, target)
    elif target.suffix == ".npz":
        cells = np.maximum(np.fromfile(source, np.uint8).reshape(-1, 2, 82)[..., :81], 48) - 48
        np.savez(target, x=cells[:, 0], y=cells[:, 1])
    elif target.suffix == ".xlsx":
        write_workbook(target, rows)
    else:
        with sqlite3.connect(target) as database:
            database.execute("create table bank (puzzle, solution)")
            database.executemany("insert into bank values (?, ?)", rows)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
