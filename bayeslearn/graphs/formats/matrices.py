"""Adjacency matrices and two-mode matrices as a spreadsheet holds them, with or without labels."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from ...errors import InputError
from ..limits import check_size
from ..listing import Listing, count_of, unclear
from ..table import SAMPLE, TOTAL, Table, number_in
from .columns import is_numbered, named_header

MISSING = {"NA", "N/A", "#N/A", "n/a", "NaN", "nan"}
NO_LINK = {"", "0", "-", *MISSING}


class Matrix(NamedTuple):
    """The cells of a table without its labels. Labels that the table lacks are empty lists."""

    body: Table
    rows: list[str]
    columns: list[str]

    @staticmethod
    def of(table: Table, top: bool, left: bool) -> "Matrix":
        body = table.after(top)
        cells = replace(body, rows=[row[left:] for row in body.rows])
        return Matrix(cells, body.column(0) if left else [], table.rows[0][left:] if top else [])


def read_matrix(table: Table, form: str | None) -> Listing | None:
    """The links from each row to its columns, or None if the table is no matrix."""
    table = table.after(table.count_titles())
    if len(table.rows[0]) == table.width - 1 and number_in(table.rows[0][-1]) != 0:  # R leaves out the corner
        table = replace(table, rows=[["", *table.rows[0]], *table.rows[1:]])
    if form != "bipartite" and abs(len(table.rows) - table.width) <= 2 and (listing := _square(table, form)):
        return listing
    if form != "matrix" and (
        not _is_two_mode(_framed(table.where([True] * SAMPLE))) or named_header(table) is not None
    ):
        return None
    if form == "bipartite":
        return _two_mode(_framed(_without_totals(table)))
    raise InputError(
        f"{_why_not_square(table)}; an adjacency matrix needs a row and a column for each node. If rows and "
        "columns are different "
        "things, read bipartite:FILE (form='bipartite'); if each row is an edge, name its ends with "
        "--columns (columns=)"
    )


def _without_totals(table: Table) -> Table:
    top = table.rows[0]
    if TOTAL.fullmatch(top[-1]):
        table = replace(table, rows=[row[: len(top) - 1] for row in table.rows])
    body = table.after(1)
    return (
        table if table.rows[-1][0] in top[1:] else table.where([True] * (len(body.without_total().rows) + 1))
    )


def _square(table: Table, form: str | None) -> Listing | None:
    table = _without_totals(table)
    if not table.rows[0][-1] and table.rows[0][0]:  # the labels are on the right
        table = replace(table, rows=[row[-1:] + row[:-1] for row in table.rows])
    both = Matrix.of(table, True, True)
    names = {_key(name): name for name in both.rows}
    labels = (
        both.columns
        if {*both.columns} == {*both.rows}
        else [names.get(_key(label), "") for label in both.columns]
    )
    if (
        number_in(table.rows[0][0]) is None
        and len(labels) == len(both.rows) > 1
        and {*labels} == {*both.rows}
    ):
        # R and pandas number an edge list's rows and columns too, and a short one may be square.
        if not form and both.columns[0] in ("V1", "X1", "0") and not _looks_adjacent(both.body):
            if all(_value(cell) is None for row in both.body.rows for cell in row[:2]):
                return None
            if _looks_like_edges(both.body):
                raise unclear(table.quote(1), {"table": "a numbered edge", "matrix": "a row of a matrix"})
        return _adjacency(both._replace(columns=labels))
    height, width = len(table.rows), table.width
    matrix = Matrix.of(table, height > width, height < width)
    labels = matrix.rows or matrix.columns or list(map(str, range(width)))
    if {len({*labels} - {""}), *map(len, matrix.body.rows)} != {len(matrix.body.rows)}:
        return None
    if not form:  # only the numbers can tell such a matrix from an edge list
        if not _looks_adjacent(matrix.body) or named_header(table) is not None:
            return None
        if height == width > 3 and _counts_up(table.rows[0][1:]):
            raise InputError(
                f"{table.quote(0)} may hold labels; if so, empty its first cell and give the rows the same "
                "labels, or else read matrix:FILE"
            )
        if _looks_like_edges(body := table.after(height > width)):
            if len(labels) <= 2:
                return None
            raise unclear(body.quote(0), {"edges": "an edge", "matrix": "a row of a matrix"})
    return _adjacency(Matrix(matrix.body, labels, labels))


def _key(label: str) -> str:
    """A label without what R changes in a heading: Ann Lee is Ann.Lee there, and 1 is X1 or V1."""
    return re.sub(r"^[vx](?=\d)|\W", "", label.casefold())


def _counts_up(cells: list[str]) -> bool:
    return cells == [str(number + (cells[0] == "1")) for number in range(len(cells))]


def _looks_adjacent(square: Table) -> bool:
    """Whether cells are numbers, and are all 0 or 1, or empty on the diagonal, or symmetric, or many."""
    cells = square.rows
    values = set(map(_value, set().union(*(row[:at] + row[at + 1 :] for at, row in enumerate(cells)))))
    if None in values or len(cells) < 2 or set(map(len, cells)) != {len(cells)}:
        return False
    diagonal = {_value(row[at]) or 0 for at, row in enumerate(cells)}
    symmetric = cells == list(map(list, zip(*cells, strict=True)))
    return values | diagonal <= {0, 1} or (
        len(cells) > 2 and (diagonal == {0} or symmetric or len(cells) > 5)
    )


def _looks_like_edges(table: Table) -> bool:
    """Whether the first two columns could be the ends of edges: whole numbers, with no self-loop."""
    ends = table.column(0) + table.column(1)
    short = table.width <= 5 and not (len(table.rows) > 2 and {*ends} <= {"0", "1"})
    return short and all(ends) and is_numbered(ends) and all(row[0] != row[1] for row in table.rows)


def _framed(table: Table) -> Matrix:
    """A matrix of any shape, with labels wherever the first row or column cannot be amounts."""
    corner, *first = table.rows[0]
    top = not corner or None in map(_value, first) or (len(first) > 2 and _counts_up(first))
    names = table.column(0)[top:]
    return Matrix.of(
        table,
        top,
        not corner
        or None in map(_value, names)
        or (top and len({*names}) == len(names) and not {*names} <= {"0", "1"}),
    )


def _is_two_mode(matrix: Matrix) -> bool:
    """Whether the rows hold amounts where an edge list would have its nodes."""
    rows = matrix.body.rows
    values = set(map(_value, set().union(*rows)))
    if (
        None in values
        or len({*matrix.rows}) < len(matrix.rows)
        or min(len(rows), matrix.body.width) < 3 - bool(matrix.rows)
    ):
        return False
    unlinked = sum(len(row) > 1 and {*row[:2]} <= NO_LINK for row in rows)
    return (
        values <= {0, 1}
        or not is_numbered(matrix.rows)
        or (matrix.body.width > 2 and 4 * unlinked > len(rows))
    )


def _why_not_square(table: Table) -> str:
    for row, cells in enumerate(table.rows[1:], 1):
        if len(cells) != table.width:
            return f"{table.quote(row)} has {len(cells)} cells where others have {table.width}"
        if number_in(cells[0]) is None and cells[0] not in table.rows[0]:
            return f"{table.quote(row)} starts with {cells[0]!r}, which heads no column"
    return f"{table.quote(0)} starts a matrix of {len(table.rows)} rows and {table.width} columns"


def _value(cell: str) -> float | None:
    return 0 if cell in NO_LINK else 1 if cell in ("x", "X") else number_in(cell)


def _adjacency(matrix: Matrix) -> Listing:
    listing = _links(matrix, "an adjacency matrix")
    listing.direct_if_asymmetric()
    return listing


def _two_mode(matrix: Matrix) -> Listing:
    """Rows and columns keep their labels, unless they have none or have one in common."""
    rows = matrix.rows or [str(at + 1) for at in range(len(matrix.body.rows))]
    columns = matrix.columns or [str(at + 1) for at in range(matrix.body.width)]
    if not (matrix.rows and matrix.columns and {*rows}.isdisjoint(columns)):
        rows, columns = ["L" + name for name in rows], ["R" + name for name in columns]
    return _links(Matrix(matrix.body, rows, columns), "a two-mode matrix")


def _links(matrix: Matrix, kind: str) -> Listing:
    for side, labels in (("rows", matrix.rows), ("columns", matrix.columns)):
        for label, count in Counter(labels).items():
            if count > 1 or not label:
                raise InputError(f"the matrix has {count} {side} labelled {label!r}; give each its own label")
    listing, weights, missing = Listing(nodes=matrix.rows + matrix.columns), [], 0
    for name, line, cells in zip(matrix.rows, matrix.body.lines, matrix.body.rows, strict=True):
        if len(cells) != len(matrix.columns):
            raise InputError(
                f"line {line} has {len(cells)} entries; it needs {len(matrix.columns)}, one a node"
            )
        for label, cell in [entry for entry in zip(matrix.columns, cells, strict=True) if entry[1] != "0"]:
            missing += cell in MISSING and label != name
            if (weight := _value(cell)) is None and label != name:
                raise InputError(f"line {line} has {cell!r} under {label!r}; write a number, 0 for no link")
            if weight:
                listing.sources.append(name)
                listing.targets.append(label)
                weights.append(weight)
        check_size("it", edges=len(weights))
    listing.weights = weights
    listing.remarks += [
        f"read as {kind}",
        *[f"{count_of(missing, 'missing value')} (NA) read as no link"] * bool(missing),
    ]
    return listing
