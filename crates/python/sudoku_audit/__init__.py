"""Audit Sudoku files, and check, solve, rate and compare grids in arrays and data frames.

A *column* of grids is a list or an Arrow, Polars or pandas column of strings or lists, a frame with a column for
each cell, or a NumPy array of N×81 or N×9×9 numbers. One string, or one 9×9 array, is a single grid.
"""

from ._files import AuditError, Summary, audit, export, index_add, index_info, infer, split, stats
from ._grids import Verdicts, check, count_solutions, minlex, solve
from ._native import VERSION as __version__
from ._ratings import depth, rate, technique
from ._scores import Score, score

__all__ = [
    "AuditError",
    "Score",
    "Summary",
    "Verdicts",
    "__version__",
    "audit",
    "check",
    "count_solutions",
    "depth",
    "export",
    "index_add",
    "index_info",
    "infer",
    "minlex",
    "rate",
    "score",
    "solve",
    "split",
    "stats",
    "technique",
]
