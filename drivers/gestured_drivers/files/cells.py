"""Text tables as people save them: lines, separators and the spelling of numbers."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from gestured_drivers.errors import InputError

SEPARATORS = ("\t", ";", ",", "|", " ")
MAX_LINE = 100_000  # characters; six bodies with every field of the SDK take a fifth of this
MAX_TITLE_LINES = 50
_BLANKS = {"", "-", "--", "—", "?", "na", "n/a", "#n/a", "null", "none", "nil", "<na>", "\\n"}
_GROUPED = re.compile(r"-?\d{1,3}(([.,'])\d{3})+(?!\2)[.,]\d+|-?\d{1,3}(\s\d{3})+([.,]\d+)?")  # 1,200.5 or 1 200,5
TOTAL = re.compile("(grand )?totals?|sum|mean|average", re.I)  # a spreadsheet's last row
_WORDS = {"nottracked": 0.0, "not_tracked": 0.0, "inferred": 1.0, "tracked": 2.0, "false": 0.0, "true": 2.0}


class Line(msgspec.Struct, gc=False):
    number: int  # from 1
    text: str


def lines_of(path: Path) -> Iterator[Line]:
    """The lines that hold more than separators."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, text in enumerate(iter(partial(file.readline, MAX_LINE), ""), 1):
            if len(text) == MAX_LINE:
                raise InputError(f"line {number} has over {MAX_LINE:,} characters, so this is no table")
            if text.strip(' \t\n,;|"\x1a\xa0'):
                yield Line(number, text.rstrip("\n\x1a"))


def split(text: str, separator: str) -> list[str]:
    """The cells, without the space around them or the empty ones at the end."""
    try:
        cells = next(csv.reader([text.strip(" ")], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"a line cannot be split into cells: {error}") from error
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def number(cell: str) -> float | None:
    """NaN for a cell that stands for nothing; None for one that is no number."""
    plain = cell.lower().lstrip("'").replace("−", "-")
    if _GROUPED.fullmatch(plain):
        plain = re.sub(r"[.,'\s](?=.*[.,])|\s", "", plain)
    if "_" not in plain:
        try:
            return float(plain.replace(",", "."))
        except ValueError:
            pass
    return math.nan if plain in _BLANKS else _WORDS.get(plain)


def is_data(cells: Sequence[str]) -> bool:
    """Whether most cells are numbers, as they are not in a title, a row of units or a total."""
    return 2 * sum(bool(re.match(r"[-+−']?[\d.,]*\d|nan$", cell, re.I)) for cell in cells) > sum(map(bool, cells))


class Cells(NamedTuple):
    lines: list[Line]  # those that held data
    numbers: NDArray[np.float64]  # (lines, number columns); NaN where a cell is empty
    texts: list[list[str]]  # one list for each text column


def read_cells(
    lines: list[Line], separator: str, width: int, number_columns: Sequence[int], text_columns: Sequence[int]
) -> Cells:
    """Chosen columns of rows that have `width` cells."""
    try:
        return _read_regular(lines, separator, width, number_columns, text_columns)
    except ValueError:
        return _read_line_by_line(lines, separator, width, number_columns, text_columns)


def _read_regular(
    lines: list[Line], separator: str, width: int, number_columns: Sequence[int], text_columns: Sequence[int]
) -> Cells:
    texts = [line.text if separator == "," else line.text.replace(",", ".") for line in lines]
    if separator == " ":
        widths = {len(text.split()) for text in texts}
    else:
        widths = {text.rstrip(separator + " ").count(separator) + 1 for text in texts}
    if widths != {width}:
        raise ValueError("the rows differ")
    kinds = np.dtype([("numbers", np.float64, (len(number_columns),)), ("texts", object, (len(text_columns),))])
    delimiter = None if separator == " " else separator
    columns = [*number_columns, *text_columns]
    table = np.loadtxt(texts, kinds, None, delimiter, usecols=columns, ndmin=1, quotechar='"')
    if len(table) != len(lines):
        raise ValueError("a quotation mark is left open")
    return Cells(lines, table["numbers"], [[cell.strip() for cell in column] for column in table["texts"].T])


def _read_line_by_line(
    lines: list[Line], separator: str, width: int, number_columns: Sequence[int], text_columns: Sequence[int]
) -> Cells:
    kept, rows, texts = [], [], []
    for line in lines:
        cells = split(line.text, separator)
        complete = len(cells) >= width or (separator != " " and line.text.count(separator) >= width - 1)
        complete = complete or (len(cells) > max(number_columns) and separator != " ")
        cells += [""] * (width - len(cells))
        values = [number(cells[column]) for column in number_columns]
        timed = any(cells[column][:1].isdigit() for column in text_columns)
        if line.text.lstrip().startswith(("#", "//")) or not (timed or is_data(cells)):
            continue
        if line is lines[-1] and 0 in text_columns and TOTAL.fullmatch(cells[0]):
            continue
        if len(cells) > width or not complete:
            if line is lines[-1] and not complete:  # the writer was stopped in mid-line
                break
            raise InputError(
                f"line {line.number} has {len(split(line.text, separator))} cells where the others have "
                f"{width}: fix or delete it"
            )
        if None in values:
            cell = cells[number_columns[values.index(None)]]
            raise InputError(f"line {line.number} has {cell[:40]!r} where a number belongs: write it like -1234.5")
        kept.append(line)
        rows.append(values)
        texts.append([cells[column] for column in text_columns])
    numbers = np.array(rows, np.float64).reshape(len(rows), len(number_columns))
    return Cells(kept, numbers, [[row[index] for row in texts] for index in range(len(text_columns))])
