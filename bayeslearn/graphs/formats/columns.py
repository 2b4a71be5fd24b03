"""Which row of a table is its header, and which columns hold the nodes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, compress
from operator import eq

from ...errors import InputError
from ..labels import DIGITS, is_numbered
from ..listing import unclear
from ..table import PREAMBLE, SAMPLE, Table, number_in, plain

Choice = Sequence[str | int]

NODE = "(?:node|vertex|user|id|name|label|person|agent|actor|character|author|student|member)"
TARGET = "target|destination|to|tgt|dst|dest|receiver|recipient|alter|nominee"
ENDS = [  # headings of the two ends, the surest first
    ("source", "target|destination"),
    ("from|src|sender|ego|origin|respondent|nominator|(?:node|vertex)[1a]", f"{TARGET}|(?:node|vertex)[2b]"),
    (f"{NODE}+[1a]|[ui]", f"{NODE}+[2b]|[vj]"),
]
ROLE = f"(?:{NODE}|source|friend|neighbou?r|contact|follow(?:er|ee|ed)|parent|child|head|tail)s?|[abxy]|v[12]"
WEIGHT = "(?:edge|tie|link)?weights?|w|value|strength|count|tie|link|linked|connected"
NO_NODES = "index|row|no|unnamed0|edgeid|type|kind|key|date|time|timestamp|year|wave|reciprocated"
FEW = {"0", "1", "2"}  # numbers that weights and flags have, too few to be a network's labels
COMPARED = 12  # columns among which a pair that shares its labels is sought


def count_above(table: Table, form: str | None, columns: Choice) -> tuple[int, bool]:
    """How many rows stand above the data, and whether the last of them is a header."""
    names = {plain(name) for name in columns if isinstance(name, str)}
    for at, row in enumerate(table.rows[:PREAMBLE]):
        if (names and names <= set(map(plain, row))) or names_ends(table, row):
            return at + 1, True
        if alike := _numbered_alike(replace(table, headings=row[:PREAMBLE])):
            others = table.column(alike[0])[:SAMPLE]
            if not _resembles(row[alike[0]], others[:at] + others[at + 1 :]) and not table.recurs(at):
                return at + 1, True
    at = table.count_titles()
    if form == "table" or _is_header(table, at, form):
        return at + 1, True
    if at and not table.gap_after(at - 1) and not is_numbered(table.column(0)[at:]):
        if form == "adjlist":
            return 0, False
        raise unclear(table.quote(at - 1), edges="a part of the network", table="a title above a header")
    return at, False


def names_ends(table: Table, row: list[str]) -> bool:
    """Whether a row has the usual headings of two ends, which are not themselves made like the nodes."""
    _, ends = _named_ends(replace(table, headings=row[:PREAMBLE]))
    if not ends or (table.separator == " " and not table.width - 1 <= len(row) <= table.width):
        return False
    others = [cell for other in table.rows[:SAMPLE] if other != row for cell in other[ends[0] : ends[1] + 1]]
    return not _resembles(row[ends[0]], others)


def _is_header(table: Table, at: int, form: str | None) -> bool:
    """Whether a row differs from those below. If only its words are new, it could be either."""
    row = table.rows[at]
    below = replace(table, rows=table.rows[at + 1 : at + SAMPLE], headings=row)
    apart = table.gap_after(at) and number_in(row[0]) is None and is_numbered(below.column(0))
    if apart or row[:3] == ["", "0", "1"]:  # pandas numbers columns that have no names
        return True
    cells = [(cell, [*filter(None, below.column(place))]) for place, cell in enumerate(row) if cell]
    if not below.rows or len(cells) < 2 or any(_resembles(*pair) for pair in cells):
        return False
    if row[0] and table.recurs(at, None if form == "adjlist" else 2):
        return False
    over_numbers = any(
        number_in(cell) is None and under and None not in map(number_in, under) for cell, under in cells
    )
    if over_numbers or not row[0] or len(below.places(ROLE)) > 1:
        return True
    if form == "adjlist":
        return table.separator != " " and len(row) >= max(3, *map(len, below.rows))
    raise unclear(table.quote(at), edges="an edge", table="a header")


def _resembles(cell: str, others: list[str]) -> bool:
    """Whether a cell is made like some other: ``2.5`` like ``7``, ``n1`` like ``n7``, ``a`` like ``c``."""

    def shape(text: str) -> str:
        return "0" if number_in(text) is not None else "?" if len(text) == 1 else DIGITS.sub("0", text)

    return shape(cell) in map(shape, others)


def end_places(table: Table, form: str | None) -> Sequence[int]:
    """The source and target columns, if the headings name them or their labels plainly show them."""
    places, (doubt, named) = _label_places(table), _named_ends(table)
    earlier = [at for at in places if named and at < named[0]]
    if named and (not doubt or len(earlier) < 2 - (doubt > 1 and _is_survey(table, places))):
        return named
    pairs = list(combinations(places, 2))
    if pairs and (form == "bipartite" or (len(pairs) == 1 and (form or _may_be_ends(table, *places)))):
        return pairs[0]
    shares = {pair: _shared(table, *pair) for pair in pairs}
    best = max(pairs, key=shares.__getitem__, default=(0, 1))
    if len(pairs) > 1 and not _is_survey(table, places):
        if not table.headings and _come_first(table, shares):
            return 0, 1
        if _stand_out(table, best, shares):
            return best
    ends = ",".join(str(at + table.margin + 1) for at in best)
    raise InputError(
        f"it is not plain which columns hold the nodes:\n{table.show()}\n"
        f"If each row is an edge, name its ends, as in --columns {ends} (in Python, columns=({ends})). "
        "If it is a node and those whom it names, read adjlist:FILE (form='adjlist'). For a matrix, read "
        "matrix:FILE, or bipartite:FILE (form='bipartite') if its rows and columns are different things. "
        "A table of nodes is no network."
    )


def survey_places(table: Table) -> list[int]:
    """The respondents' column, and then the columns of those whom they name."""
    if not table.headings:
        return list(range(table.widest))
    first, *others = _label_places(table, len(table.headings)) or [0]
    alike = _numbered_alike(table)
    stems = [_stem(table.headings[at]) for at in (first, *others)]
    repeated = {stem for stem in stems if stem and stems.count(stem) > 1}
    if len(repeated) > bool(alike) or (alike and not _nominees(table, first, alike)):
        raise InputError(
            "name the column of respondents and then those of their answers, as in --columns 1,3,4 "
            f"(in Python, columns=(1,3,4)):\n{table.show()}"
        )
    return [first, *(alike or _nominees(table, first, others) or others)]


def _named_ends(table: Table) -> tuple[int, Sequence[int]]:
    """The rank in ``ENDS`` of the surest headings, and their places. SourceId goes with TargetId."""
    for rank, (source, target) in enumerate(ENDS):
        if sources := table.places(source) or table.places(f"(?:{source}){NODE}+"):
            heading = plain(table.headings[sources[0]])
            ending = re.sub(source, "", heading, count=1) + r"\d*" * (rank < 2)
            targets = table.places(f"(?:{target}){ending}") or table.places(f"(?:{target}){NODE}*")
            if len(targets) == 1 and sum(at < targets[0] for at in table.places(heading)) < 2:
                return rank, [sources[0], *targets]
    return 0, ()


def _label_places(table: Table, most: int = COMPARED) -> list[int]:
    """The columns other than row numbers, times and weights. Without headings, weights follow the nodes."""
    if table.headings:
        others = table.places(f"{WEIGHT}|{NO_NODES}" + "|" * is_numbered(table.column(0)[:SAMPLE]))
        return [at for at in range(min(len(table.headings), most)) if at not in others]

    def is_amount(cells: set[str]) -> bool:
        unlike = (
            cells <= FEW or not all(map(str.isdigit, cells)) or not any(map(str.isdigit, table.rows[0][:2]))
        )
        return unlike and None not in map(number_in, cells)

    return [
        0,
        1,
        *(at for at in range(2, min(table.widest, most)) if not is_amount(table.labels(at))),
    ]


def _shared(table: Table, first: int, second: int) -> float:
    """The share of two columns' labels that both hold, less the share of rows that would be self-loops."""
    one, other = table.labels(first), table.labels(second)
    common = len(one & other)
    return common / max(len(one) + len(other) - common, 1) - _count_loops(table, first, second) / len(
        table.rows
    )


def _count_loops(table: Table, first: int, second: int) -> int:
    return sum(compress(map(eq, table.column(first), table.column(second)), table.column(first)))


def _may_be_ends(table: Table, first: int, second: int) -> bool:
    """Whether a table's only two columns of labels are unlike a matrix's cells, and unlike id, name."""
    one, other = table.column(first), table.column(second)
    if (
        table.width > 2 < len(one)
        and table.labels(first) | table.labels(second) <= FEW
        and {*table.column(2)} & {"0", ""}
    ):
        return False
    measured = any(re.fullmatch(r"-?\d+[.,]\d*[1-9]\d*", cell) for cell in one[:SAMPLE] + other[:SAMPLE])
    unlike = bool(table.headings) or is_numbered(one[:SAMPLE]) != is_numbered(other[:SAMPLE])
    if second in table.places(ROLE) or not is_numbered(other[:SAMPLE]) or not table.headings:
        least = 0.0
    else:  # ages and marks overlap with ids by chance
        least = 1 if first in table.places(NODE) else 0.45
    doubtful = measured or (unlike and len(one) > 1 and table.is_key(first))
    return not doubtful or _shared(table, first, second) > least


def _overlap(table: Table, first: int, second: int) -> int:
    """How many labels two columns share, or 0 if that is less than a quarter of either's."""
    one, other = table.labels(first), table.labels(second)
    common = len(one & other)
    return common if 4 * common >= min(len(one), len(other)) and len(one | other) > 2 else 0


def _come_first(table: Table, shares: dict[tuple[int, int], float]) -> bool:
    """Whether the nodes come first, as is usual, and not after a time. Unlike weights, nodes seldom loop."""
    common, loops, own = _overlap(table, 0, 1), _count_loops(table, 0, 1), shares[0, 1]
    counted = len(table.rows) > 7 and table.is_key(0) and is_numbered(table.labels(0))  # row numbers, or ids
    if counted and (own < 0.45 or (_overlap(table, 1, 2) and not _count_loops(table, 1, 2))):
        return False
    if not common or 8 * loops > len(table.rows) or (table.widest > 4 and common < 5):
        return False
    later = [(u, v) for u, v in shares if u and v == u + 1]
    rivals = [pair for pair in later if loops or not _count_loops(table, *pair)]
    return all(shares[pair] * (2 if loops or common >= 5 else 1) <= own for pair in rivals)


def _stand_out(table: Table, pair: tuple[int, int], shares: dict[tuple[int, int], float]) -> bool:
    """Whether two neighbouring columns alone share labels, beyond what ages or marks do by chance."""
    common, numbers = (
        _overlap(table, *pair),
        all(re.match(r"[-+]?\d", label) for label in table.labels(pair[0])),
    )
    describes = any(map(table.is_key, range(min(shares)[0], pair[0] + numbers)))  # as a table of nodes does
    alone = all(2 * share < shares[pair] for rival, share in shares.items() if rival != pair)
    enough = shares[pair] >= 1 / 2 and common >= 5 if numbers else shares[pair] > 0 and common > 0
    return enough and alone and not describes and pair[1] == pair[0] + 1


def _is_survey(table: Table, places: list[int]) -> bool:
    """Whether the first column lists respondents, and several others name them."""
    listed = table.is_key(places[0]) or places[1] in _numbered_alike(table)
    named = _nominees(table, places[0], places[1:]) if listed else []
    if not table.headings:  # nobody names the same node twice, but a weight may well equal a label
        return len(named) > 1 and not any(_count_loops(table, at, named[1]) for at in (0, named[0]))
    return len(named) > 1


def _nominees(table: Table, first: int, others: list[int]) -> list[int]:
    """The columns in which at least a third of the labels are those of the first."""
    respondents, labels = table.labels(first), {at: table.labels(at) - {"NA"} for at in others}
    return [at for at, named in labels.items() if named and 3 * len(named & respondents) >= len(named)]


def _numbered_alike(table: Table) -> list[int]:
    """Columns headed like friend1 and friend2, or like First choice and Second choice."""
    stems, distinct = list(map(_stem, table.headings)), list(map(_stem, set(table.headings)))
    return [at for at, stem in enumerate(stems) if stem not in ("", stems[0]) and distinct.count(stem) > 1]


def _stem(heading: str) -> str:
    return re.sub(r"\d+(?:st|nd|rd|th)?|first|second|third|fourth|fifth", "", plain(heading))
