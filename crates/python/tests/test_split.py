"""`split` on the files of real writers. The Rust tests show that no two parts match."""

import json

import numpy as np
import pandas as pd
import pytest
import sudoku_audit as sa
from conftest import numbers

INTO = {"train": 70, "test": 30}


def read_json(path):
    return pd.DataFrame(json.loads(path.read_text()))


FORMATS = {
    "csv.gz": (lambda frame, path: frame.to_csv(path, index=False), pd.read_csv),
    "parquet": (lambda frame, path: frame.to_parquet(path, index=False), pd.read_parquet),
    "arrow": (pd.DataFrame.to_feather, pd.read_feather),
    "json": (lambda frame, path: frame.to_json(path, orient="records"), read_json),
}


@pytest.fixture
def frame(pairs):
    return pd.DataFrame({"id": range(300), "puzzle": pairs[0], "note": [f"a, {row}" for row in range(300)]})


def assert_parts(frame, parts):
    assert all(len(part) for part in parts)
    pd.testing.assert_frame_equal(pd.concat(parts).sort_values("id").reset_index(drop=True), frame)


@pytest.mark.parametrize("ending", FORMATS)
def test_the_parts_have_the_format_and_every_column(tmp_path, frame, ending):
    write, read = FORMATS[ending]
    write(frame, tmp_path / f"bank.{ending}")
    result = sa.split(tmp_path / f"bank.{ending}", tmp_path / "parts", into=INTO)
    parts = [read(tmp_path / "parts" / f"{name}.{ending}") for name in INTO]
    assert [len(part) for part in parts] == [part["records"] for part in result["parts"]]
    assert_parts(frame, parts)


@pytest.mark.parametrize("stratify", [None, "rating"])
def test_shards_are_joined(tmp_path, frame, stratify):
    (tmp_path / "bank").mkdir()
    for shard in range(3):
        frame[100 * shard :][:100].to_parquet(tmp_path / "bank" / f"part-{shard}.parquet", index=False)
    sa.split(tmp_path / "bank", tmp_path / "parts", into=INTO, stratify=stratify)
    assert_parts(frame, [pd.read_parquet(tmp_path / "parts" / f"{name}.parquet") for name in INTO])


def test_arrays_stay_paired(tmp_path, pairs):
    np.savez(tmp_path / "bank.npz", puzzles=numbers(pairs[0]), solutions=numbers(pairs[1]))
    sa.split(tmp_path / "bank.npz", tmp_path / "parts", into=INTO)
    parts = [np.load(tmp_path / "parts" / f"{name}.npz") for name in INTO]
    assert sum(len(part["puzzles"]) for part in parts) == 300
    assert all(sa.check(part["puzzles"], part["solutions"]) for part in parts)


def test_infer_returns_the_configuration(root, command):
    assert sa.infer(root / "data/graded.csv") == command.run("infer", root / "data/graded.csv").stdout
