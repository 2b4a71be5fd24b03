"""Matrix Market, with the liberties that published files take: a single %, or the size in a comment."""

import io
import re

import numpy as np

from ...errors import InputError
from ..limits import check_lines
from ..listing import Listing, count_of
from .sizes import COUNT, Size

BANNER = re.compile(r"(?i)\s*%+\s*MatrixMarket\s+matrix\s+(\w+)[ \t]+(?!complex)\w+[ \t]*([\w-]*)")
SIZE = re.compile(rf"[%\s]*{COUNT}\s+{COUNT}(?:\s+{COUNT})?\s*")


def parse_matrix_market(text: str) -> Listing:
    """Entry (i, j) is a link from i to j. A matrix that is not square is bipartite."""
    from scipy.io import mmread
    from scipy.sparse import coo_array

    if not (banner := BANNER.match(text)):
        raise InputError("line 1 must be a banner such as %%MatrixMarket matrix coordinate pattern symmetric")
    check_lines(text, others=1000)
    dense, symmetry = banner[1].lower() == "array", banner[2].lower() or "general"
    lines = text.replace(",", ".").split("\n")
    used = [at for at, line in enumerate(lines) if line.lstrip()[:1] not in "%#"]
    start, found = _find_size(lines, used, dense)
    rows, columns, entries = int(found[1]), int(found[2]), [at for at in used if at > start]
    triangle = rows * (rows + (-1 if "skew" in symmetry else 1)) // 2
    declared = int(found[3] or (rows * columns if symmetry == "general" else triangle))
    size = Size(start + 1, declared, (rows,) if rows == columns else (rows, columns))
    size.check_edges(len(entries))

    # Files misdeclare their field. Stored as general, the entries come back without mirror images.
    weighted = any(len(lines[at].split()) > 2 for at in entries)
    kind = f"array real {symmetry}" if dense else f"coordinate {'real' if weighted else 'pattern'} general"
    clean = [f"%%MatrixMarket matrix {kind}", *["%"] * (start - 1), found[0].strip("% \t")]
    clean += [line.partition("%")[0].partition("#")[0] for line in lines[start + 1 :]]
    try:
        matrix = coo_array(mmread(io.BytesIO("\n".join([*clean, ""]).encode())))
    except (ValueError, OverflowError) as error:
        shape = f"{count_of(declared, 'edge')} in {rows:,} rows and {columns:,} columns, counted from 1"
        raise InputError(f"{str(error).lower().rstrip('.')}; line {start + 1} declares {shape}") from None
    sources, targets = (list(map(str, np.add(ends, 1).tolist())) for ends in matrix.coords)
    listing = Listing(sources, targets, weights=matrix.data.tolist(), lists_both_ways=dense)
    if rows != columns:
        listing.separate_sides()
    elif symmetry == "general":
        listing.direct_if_asymmetric()
    else:
        listing.mutual = True
    size.add_nodes(listing)
    return listing


def _find_size(lines: list[str], used: list[int], dense: bool) -> tuple[int, re.Match[str]]:
    """The first row is the size. Only if it does not count the rest, and the comment above does, is that."""
    first = min(used, default=len(lines))
    above = max(at for at in range(first) if lines[at].strip())
    own, comment = SIZE.fullmatch("".join(lines[first : first + 1])), SIZE.fullmatch(lines[above])
    own = own if own and dense == (own[3] is None) else None
    if comment and comment[3] and not dense and (not own or int(comment[3]) == len(used) != int(own[3]) + 1):
        return above, comment
    if not own:
        raise InputError(f"line {first + 1} must give the size: the numbers of rows, columns and entries")
    return first, own
