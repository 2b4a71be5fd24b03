"""Matrix Market, with the liberties that published files take: a single %, or the size in a comment."""

import io
import re

import numpy as np

from ...errors import InputError
from ..limits import check_size
from ..listing import Listing
from ..table import Table
from .edge_lists import read_edges
from .sizes import COUNT, Size

BANNER = re.compile(r"\s*%+\s*MatrixMarket\s+matrix\s+(\w+)[ \t]+(\w+)[ \t]*([\w-]*)", re.IGNORECASE)
SIZE = re.compile(rf"%*\s*{COUNT}\s+{COUNT}\s+{COUNT}\s*")


def parse_matrix_market(text: str) -> Listing:
    """Entry (i, j) is a link from i to j. A matrix that is not square is bipartite."""
    banner = BANNER.match(text)
    if not banner or banner[2].lower() == "complex":
        raise InputError("line 1 must be a banner such as %%MatrixMarket matrix coordinate pattern symmetric")
    storage, field, symmetry = map(str.lower, banner.groups())
    table = Table.parse(text, separator=" ")
    if storage == "array":
        table = _as_coordinates(table, field, symmetry)
    size, table = _take_size(table)
    size.check_edges(len(table.rows))
    if len(table.rows) > size.edges:
        raise InputError(f"{table.quote(size.edges)} is past the entries that line {size.line} declares")
    for place, count in enumerate((size.nodes[0], size.nodes[-1])):
        wrong = {
            cell for cell in {*table.column(place)} if not (cell.isdecimal() and 0 < int(cell[:30]) <= count)
        }
        table.refuse(place, wrong, f"must name two nodes, counted from 1 up to {count}")
    listing = read_edges(table, 0, 1, 2)
    if len(size.nodes) == 2:
        listing.separate_sides()
    elif symmetry in ("general", ""):
        listing.direct_if_asymmetric()
    else:
        listing.mutual = True
    size.add_nodes(listing)
    return listing


def _take_size(table: Table) -> tuple[Size, Table]:
    """The first row is the size. Only if it cannot be, and the last comment counts the rows, is that."""
    line, comment = max(
        (at, text) for at, text in table.comments.items() if at < min(table.lines, default=at + 1)
    )
    found, own = SIZE.fullmatch(comment), SIZE.fullmatch(" ".join(table.rows[0]) if table.rows else "")
    if own and not (
        found and int(found[3]) == len(table.rows) != int(own[3]) + 1 and len(table.rows[-1]) > 2
    ):
        line, found, table = table.lines[0], own, table.after(1)
    if not found:
        raise InputError(f"line {line + 1} must give the size: the numbers of rows, columns and entries")
    rows, columns, entries = map(int, found.groups())
    return Size(line, entries, (rows,) if rows == columns else (rows, columns)), table


def _as_coordinates(table: Table, field: str, symmetry: str) -> Table:
    """The dense form as a list of its entries."""
    from scipy.io import mmread

    body = "".join(" ".join(row) + "\n" for row in table.rows)
    try:
        rows, columns = map(int, table.rows[0])
        check_size("the matrix", rows + columns)
        if rows * (columns - 1) > 2 * len(table.rows):
            raise ValueError("it has fewer entries than it declares")
        matrix = mmread(io.StringIO(f"%%MatrixMarket matrix array {field} {symmetry or 'general'}\n{body}"))
    except (ValueError, IndexError, OverflowError) as error:
        raise InputError(f"its dense matrix cannot be read ({error}); fetch the whole file") from None
    stored = matrix if symmetry in ("general", "") else np.tril(matrix)
    entries = [[str(i + 1), str(j + 1), str(stored[i, j])] for i, j in np.argwhere(stored)]
    cells = [[str(rows), str(columns), str(len(entries))], *entries]
    return Table(cells, [table.lines[0]] * len(cells), " ", {1: ""})
