"""Audit Sudoku files, and check, solve, rate and compare grids in arrays and data frames.

A *column* of grids is a list or an Arrow, Polars or pandas column of strings or lists, a frame with a column for
each cell, or a NumPy array of N×81 or N×9×9 numbers. One string, or one 9×9 array, is a single grid.
"""

from ._files import AuditError, Summary, audit, index_add, index_info, stats
from ._grids import Verdicts, check, count_solutions, minlex, solve
from ._native import VERSION as __version__
from ._ratings import depth, rate, technique

__all__ = [
    "AuditError",
    "Summary",
    "Verdicts",
    "__version__",
    "audit",
    "check",
    "count_solutions",
    "depth",
    "index_add",
    "index_info",
    "minlex",
    "rate",
    "solve",
    "stats",
    "technique",
]
