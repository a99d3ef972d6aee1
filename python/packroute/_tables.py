"""Converts DataFrames and workbooks to the CSV text that the library reads."""

from __future__ import annotations

import csv
import datetime
import io
import math
import numbers
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

if TYPE_CHECKING:
    import pandas


def is_dataframe(value: object) -> TypeGuard[pandas.DataFrame]:
    """Does not import pandas, which is optional and slow to import."""
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def _format_real(value: object, decimal_mark: str) -> str:
    text = str(value).removesuffix(".0")
    # With a fourth decimal, the mark in 1.125 cannot be read as a thousands separator.
    return (text + "0" if text[-4:-3] == "." else text).replace(".", decimal_mark)


def _format_cell(value: object, decimal_mark: str) -> str:
    # The built-in types come first, since the general tests take ten times as long.
    if isinstance(value, float):
        return "" if math.isnan(value) else _format_real(value, decimal_mark)
    if isinstance(value, str):
        return value
    if isinstance(value, int):
        return str(value)
    if sys.modules["pandas"].isna(value) is True:
        return ""
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        sign = "-" if value < datetime.timedelta() else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return _format_real(value, decimal_mark)
    return str(value)


def _format_rows(rows: Iterable[Iterable[object]], decimal_mark: str) -> bytes:
    output = io.StringIO()
    csv.writer(output, quoting=csv.QUOTE_ALL).writerows(
        [_format_cell(value, decimal_mark) for value in row] for row in rows)
    return output.getvalue().encode()


def format_dataframe(frame: pandas.DataFrame, decimal_mark: str) -> bytes:
    """Writes the index as columns if it has a name or has the columns' labels, as in a matrix.

    A frame with default labels on both axes is written without labels.
    """
    labels = list(frame.columns)
    rows = frame.to_numpy(dtype=object).tolist()
    is_matrix = len(rows) == len(labels) and set(frame.index) == set(labels)
    if is_matrix and all(isinstance(axis, sys.modules["pandas"].RangeIndex) for axis in frame.axes):
        return _format_rows(rows, decimal_mark)
    for level, name in reversed(list(enumerate(frame.index.names))):
        if is_matrix or (name is not None and name not in labels):
            labels.insert(0, name)
            rows = [[key, *row] for key, row in zip(frame.index.get_level_values(level), rows)]
    return _format_rows([labels, *rows], decimal_mark)


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def format_workbook(path: Path, decimal_mark: str) -> bytes:
    """Converts the only worksheet that is not empty. Line numbers equal its row numbers."""
    import pandas

    try:
        # Without type inference, so that ids such as 007 and NA stay text.
        sheets = pandas.read_excel(path, sheet_name=None, header=None, dtype=object,
                                   na_filter=False, engine="openpyxl")
    except ImportError:
        raise
    except Exception as error:  # openpyxl has no common base class for a malformed file
        raise ValueError(f"{path}: cannot read the workbook: {error}") from error
    frames = {name: frame for name, frame in sheets.items() if not frame.empty}
    if len(frames) != 1:
        raise ValueError(f"{path}: expected one worksheet with data, found {list(frames)}; select "
                         "one with pandas.read_excel(path, sheet_name=...) and pass the DataFrame")
    (frame,) = frames.values()
    return _format_rows(frame.to_numpy().tolist(), decimal_mark)
