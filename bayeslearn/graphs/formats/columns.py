"""Which row of a table is its header, and which columns hold the nodes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product
from operator import eq

from ...errors import InputError
from ..labels import DIGITS, WHOLE_NUMBER
from ..listing import unclear
from ..table import PREAMBLE, SAMPLE, Table, number_in, plain

Choice = Sequence[str | int]

NODE = "(?:node|vertex|user|id|name|label|person|agent|actor|character|author|student|member)"
#: Headings of the two ends, the surest first.
ENDS = [
    (f"source{NODE}*", f"(?:target|destination){NODE}*"),
    (
        f"(?:from|src|sender|ego|origin|respondent|nominator){NODE}*",
        f"(?:to|tgt|dst|dest|target|destination|receiver|recipient|alter|nominee){NODE}*",
    ),
    (f"{NODE}+[1a]|v1|[ui]", f"{NODE}+[2b]|v2|[vj]"),
]
ROLE = f"(?:{NODE}|friend|neighbou?r|contact|follow(?:er|ee|ed)|parent|child|head|tail)s?[1-9]?|[abxy]"
WEIGHT = "(?:edge|tie|link)?weights?|w|value|strength|count|tie|link|linked|connected"
ROW_NUMBER = "|index|row|no|unnamed0|edgeid"
ABOUT_EDGE = "type|kind|key|date|time|timestamp|year|wave|reciprocated"
COMPARED = 12  # columns among which a pair that shares its labels is sought


def below_header(table: Table, form: str | None, columns: Choice) -> tuple[Table, int]:
    """The rows of data with their headings, and how many rows stand above them."""
    if form == "edges" or not table.rows:
        return table, 0
    header = named_header(table, columns)
    titles = table.count_titles()
    if header is None and form == "table":
        header = next(
            (at for at, row in enumerate(table.rows[titles:], titles) if sum(map(bool, row)) > 1), titles
        )
    if header is None and _is_header(table, titles, form):
        header = titles
    if header is not None:
        return table.below(header), header + 1
    if titles and not table.gap_after(titles - 1) and not is_numbered(table.column(0)[titles:SAMPLE]):
        if form == "adjlist":
            return table, 0
        raise unclear(
            table.quote(titles - 1), {"edges": "a part of the network", "table": "a title above a header"}
        )
    above = [comment for line, comment in table.comments.items() if line < table.lines[titles]]
    body = replace(table.after(titles), headings=table.split(above[-1].lstrip("#%/ ")) if above else ())
    fits = len(body.headings) == body.width and (
        _named_ends(body) or _has_headings(body.headings, columns)
    )  # as SNAP's
    return (body if fits else table.after(titles)), titles


def named_header(table: Table, columns: Choice = ()) -> int | None:
    """The first row with the chosen headings, or with usual ones that are not nodes further down."""
    for at, row in enumerate(table.rows[:PREAMBLE]):
        if _has_headings(row, columns):
            return at
        fits = table.separator != " " or table.width - 1 <= len(row) <= table.width
        if fits and (ends := _named_ends(replace(table, headings=row[:PREAMBLE]))):
            body = table.below(at)
            names = {row[end] for end in ends[0]} | {
                first[0] for first in table.rows[:at] if len(first) == len(row) and all(first)
            }
            if all(names.isdisjoint(body.column(end)) for end in ends[0]) and not _resembles(
                row[ends[0][0]], body.column(ends[0][0])
            ):
                return at
    return None


def _has_headings(row: Sequence[str], columns: Choice) -> bool:
    names = {plain(name) for name in columns if isinstance(name, str)}
    return bool(names) and names <= set(map(plain, row))


def _is_header(table: Table, at: int, form: str | None) -> bool:
    """Whether a row differs from those below. If only its words are new, it could be either."""
    row, below = (
        table.rows[at],
        replace(table, rows=table.rows[at + 1 : at + SAMPLE], headings=table.rows[at]),
    )
    if row[:3] == ["", "0", "1"]:  # pandas numbers columns that have no names
        return True
    if not below.rows or sum(map(bool, row)) < 2 or table.recur(row, at):
        return False
    if table.gap_after(at) and number_in(row[0]) is None and is_numbered(below.column(0)):
        return True
    if any(_resembles(cell, below.column(place)) for place, cell in enumerate(row)):
        return False
    amounts = [
        {*below.column(place)} - {""} for place, cell in enumerate(row) if cell and number_in(cell) is None
    ]
    if (
        not row[0]
        or any(cells and None not in map(number_in, cells) for cells in amounts)
        or len(below.places(ROLE)) > 1
    ):
        return True
    if form == "adjlist":
        return bool(_numbered_alike(below)) or (
            table.separator != " " and len(row) >= max(map(len, below.rows)) and len(_nominees(below)) > 1
        )
    if len(row) > 2 and len(_nominees(below)) > 1:  # a survey, of which the user will be told
        return True
    raise unclear(table.quote(at), {"edges": "an edge", "table": "a header"})


def _resembles(cell: str, others: list[str]) -> bool:
    """Whether a cell is made like some other: ``2.5`` like ``7``, ``n1`` like ``n7``, ``a`` like ``c``."""

    def shape(text: str) -> str:
        return "0" if number_in(text) is not None else "?" if len(text) == 1 else DIGITS.sub("0", text)

    return bool(cell) and shape(cell) in map(shape, others[:SAMPLE])


def is_numbered(cells: Sequence[str] | set[str]) -> bool:
    """Whether all the cells that are not empty are whole numbers."""
    return all(map(WHOLE_NUMBER.fullmatch, filter(None, cells)))


def chosen_places(table: Table, columns: Choice) -> list[int]:
    """The places of the columns that the user chose, by heading or by position from 1."""
    places, count = [], max(map(len, table.rows))
    for column in columns:
        if isinstance(column, str):
            found = [at for at, name in enumerate(table.headings) if name == column] or table.places(
                plain(column)
            )
        else:
            found = [at for at in range(count) if at + table.margin + 1 == column]
        if len(found) != 1 or found[0] in places:
            raise InputError(
                f"columns names {column!r}, which is not one further column; give a heading or a position "
                f"from 1 to {count + table.margin}:\n{_first_rows(table)}"
            )
        places += found
    return places


def name_columns(table: Table, places: Sequence[int]) -> str:
    """Columns as the report names them."""
    names = [
        repr(table.headings[at]) if any(table.headings[at : at + 1]) else str(at + table.margin + 1)
        for at in places
    ]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def end_places(table: Table, form: str | None) -> Sequence[int]:
    """The source and target columns, if the headings name them or their labels plainly show them."""
    places = _label_places(table)
    survey = not form and _is_survey(table)
    if named := _named_ends(table):
        earlier = [place for place in places if place < min(named[0])][:COMPARED]
        rivals = [
            pair
            for pair in combinations(earlier, 2)
            if _shared(table, *pair) > 0 and not table.is_key(pair[0])
        ]
        sure = plain(table.headings[named[0][0]]).startswith("source") or not (rivals or (survey and earlier))
        if len(named) == 1 and sure and _numbered_alike(table)[:1] != [named[0][1]]:
            return named[0]
        pair = named[0]
    elif len(places) == 2 or form == "bipartite":
        pair = (places[0], places[1]) if len(places) > 1 else (0, 1)
        if form or not (survey or _lists_attributes(table, *pair)):
            return pair
    else:
        shares = {
            pair: _shared(table, *pair)
            for pair in combinations(
                [at for at in places if at not in table.places(ABOUT_EDGE)][:COMPARED], 2
            )
        }
        pair = max(shares, key=shares.__getitem__, default=(0, 1))
        if form == "table" and _is_survey(table):
            return places[:2]
        if shares and not survey and _is_plain(table, pair, shares):
            return pair
    first, second = (place + table.margin + 1 for place in pair)
    more = (
        " If each row is a respondent and those whom it names, read adjlist:FILE (form='adjlist')." * survey
    )
    raise InputError(
        "the columns that hold the nodes are not plain to see, and it may be a table of "
        f"nodes:\n{_first_rows(table)}\n"
        f"If each row is an edge, name its two ends, as in --columns {first},{second} (in Python, "
        f"columns=({first}, {second})).{more}"
    )


def survey_places(table: Table) -> list[int]:
    """The respondents' column, and then the columns of those whom they name."""
    if not table.headings:
        return list(range(max(map(len, table.rows))))
    first = int(not table.headings[0])
    alike = _numbered_alike(table)
    named = alike or _nominees(table, first) or range(first + 1, len(table.headings))
    if len({_stem(table.headings[at]) for at in alike}) > 1 or (
        alike and not _nominees(table, first) and alike[0] > first + 1
    ):
        raise InputError(
            "name the column of respondents and then those of their answers, as in --columns 1,3,4 (in "
            f"Python, columns=(1, 3, 4)):\n{_first_rows(table)}"
        )
    return [first, *(at for at in named if at != first)]


def _named_ends(table: Table) -> list[tuple[int, int]]:
    """The pairs with the surest headings. Source goes with Target, and SourceId with TargetId."""
    for source, target in ENDS:
        if pairs := list(product(table.places(source), table.places(target))):
            kinds = [re.findall(NODE, plain(name)) for name in table.headings]
            pairs = [(u, v) for u, v in pairs if kinds[u] == kinds[v]] or pairs
            best = min(pairs, key=lambda pair: bool(kinds[pair[0]]))
            return [
                best,
                *(
                    pair
                    for pair in pairs
                    if pair != best
                    and kinds[pair[0]] == kinds[best[0]]
                    and pair[0] < best[1] + (pair[1] > best[1])
                ),
            ]
    return []


def _label_places(table: Table) -> list[int]:
    """The columns other than row numbers and weights. Without headings, a weight follows the nodes."""
    places = range(max(max(map(len, table.rows)), 2))
    if table.headings:
        others = table.places(f"{ROW_NUMBER}|{WEIGHT}")
        return [at for at in places if at not in others and at < len(table.headings)]
    words = not any(is_numbered(table.column(at)[:SAMPLE]) for at in (0, 1))

    def is_weight(cells: set[str]) -> bool:
        return None not in map(number_in, cells) and (
            words or cells <= {"0", "1", "2"} or not all(map(str.isdigit, cells))
        )

    return [at for at in places[:COMPARED] if at < 2 or not is_weight({*table.column(at)} - {""})]


def _shared(table: Table, first: int, second: int) -> float:
    """The share of two columns' labels that both hold, less the share of rows that would be self-loops."""
    sources, targets = table.column(first), table.column(second)
    one, other = {*sources} - {""}, {*targets} - {""}
    return len(one & other) / max(len(one | other), 1) - sum(map(eq, sources, targets)) / len(sources)


def _is_plain(table: Table, pair: tuple[int, int], shares: dict[tuple[int, int], float]) -> bool:
    """Whether the pair that shares most labels does so beyond what times, ages or marks do by chance."""
    one, other = ({*table.column(at)} - {""} for at in pair)
    if shares[pair] <= 0 or 4 * len(one & other) < min(len(one), len(other)) or pair[1] != pair[0] + 1:
        return False
    leading = pair == min(shares)
    if leading and not table.headings:
        return True
    numbers = all(re.match(r"[-+]?\d", label) for label in one)
    if any(
        table.is_key(at) for at in range(min(shares)[0], pair[0] + numbers)
    ):  # each row describes one thing
        return False
    alone = all(2 * share < shares[pair] for rival, share in shares.items() if rival != pair)
    return alone and (not numbers or (shares[pair] >= 1 / 2 and len(one & other) >= 5))


def _lists_attributes(table: Table, first: int, second: int) -> bool:
    """Whether two columns share no label and are like id, name or like name, height."""
    samples = [table.column(at)[:SAMPLE] for at in (first, second)]
    fractions = any(re.fullmatch(r"-?\d+[.,]\d*[1-9]\d*", cell) for sample in samples for cell in sample)
    unlike = bool(table.headings) or is_numbered(samples[0]) != is_numbered(samples[1])
    return (fractions or (unlike and len(table.rows) > 1 and table.is_key(first))) and _shared(
        table, first, second
    ) <= 0


def _is_survey(table: Table) -> bool:
    """Whether each row may be a respondent and several others."""
    alike = _numbered_alike(table)
    if alike[:1] == [1] and not table.places(ENDS[2][0]):
        return True
    if max(map(len, table.rows)) < 3 or not table.is_key(0) or 0 in table.places(ROW_NUMBER):
        return False
    named = [at for at in _nominees(table) if table.headings or at in _label_places(table)]
    distinct = all(len({*row} - {""}) == sum(map(bool, row)) for row in table.rows)
    return len(named) > 1 and (distinct or not is_numbered(table.column(0)))


def _nominees(table: Table, first: int = 0) -> list[int]:
    """The later columns in which at least a third of the labels are those of the first."""
    respondents = set(table.column(first))
    labels = {at: {*table.column(at)} - {"", "NA"} for at in range(first + 1, max(map(len, table.rows)))}
    return [at for at, named in labels.items() if named and 3 * len(named & respondents) >= len(named)]


def _numbered_alike(table: Table) -> list[int]:
    """Columns headed like friend1 and friend2, or like First choice and Second choice."""
    stems = list(map(_stem, table.headings))
    return [at for at, stem in enumerate(stems) if stem not in ("", stems[0], "v") and stems.count(stem) > 1]


def _stem(heading: str) -> str:
    return re.sub(r"\d+(?:st|nd|rd|th)?|first|second|third|fourth|fifth", "", plain(heading))


def _first_rows(table: Table) -> str:
    rows = [table.headings] * bool(table.headings) + list(table.rows[:3])
    return "\n".join(f"  {' | '.join(repr(cell)[1:-1][:30] for cell in row[:COMPARED])}" for row in rows)
