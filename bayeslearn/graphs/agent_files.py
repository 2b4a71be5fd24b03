"""Files with a row for each agent: an order, signals, or behaviours."""

import re
import reprlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from typing import Any

from ..errors import InputError
from ..model import BEHAVIOURS, Behaviour, parse_behaviour, parse_signal
from ..network import Graph
from .files import Part, Path, opened
from .formats.documents import load_json
from .labels import NodeFinder
from .table import COMMENT, PREAMBLE, TOTAL, Table, number_in

OTHERS = "*"
NODE = "(?:node|agent|vertex|person|student)s?(?:id|name|label)?|names?|label"
POSITION = "(?:decision)?(?:position|pos|order|rank|turn|step|place|sequence|time)"
ACCURACY = "(?:signal)?(?:q|accuracy|accuracies|acc)"
TRAIT = f"age|sex|gender|group|class|grade|(?:in|out)?degree|score|weight|quality|{ACCURACY}[01]?"
SIGNAL_TEXT = re.compile(r"[\d.,/e+-]+ ?%?|(?:gaussian|signal)? ?[:(].+", re.IGNORECASE)
BEHAVIOUR_TEXT = re.compile(
    rf"[\d\s./*]*(?:(?:{'|'.join(BEHAVIOURS)})(?: *\+.*)?|logit *[:(].+)", re.IGNORECASE
)


def read_order(path: Path, G: Graph, *, encoding: str | None = None, part: Part = None) -> list[Hashable]:
    """The order in a file: all nodes of ``G``, one a line or side by side, in a table, or in a JSON list.

    A table's rows are sorted by its column ``position`` (or ``order``, ``rank``, ``turn``) if it has one.
    """
    finder = NodeFinder(G)
    with opened(path, encoding, part) as document:
        text = document.whole()
        if re.match(r'\s*(?:\{\s*"|\[\s*["\[])', text):
            given = load_json(text)
            labels = given.get("order") if isinstance(given, dict) else given
            if not isinstance(labels, list):
                raise InputError('its JSON must be a list of nodes, or have one under "order"')
            return _each_once([(f"entry {n}", str(label)) for n, label in enumerate(labels, 1)], G, finder)
        table = _agent_rows(re.sub(r"(?s)\A\s*\[(.*)\]\s*\Z", r"\1", text), finder)
        first = list(filter(None, table.rows[0]))
        if (
            len(table.rows) < len(G)
            and len(first) > 1
            and (len(table.rows) == 1 or all(map(finder.matches, first)))
        ):
            rows = zip(table.lines, table.rows, strict=True)
            return _each_once([(f"line {n}", cell) for n, row in rows for cell in row if cell], G, finder)
        column = _node_column(table, finder)
        return _by_position(table, column, _each_once(_cells(table, column), G, finder))


def read_accuracies(
    path: Path, G: Graph, *, encoding: str | None = None, part: Part = None
) -> dict[Hashable, Any]:
    """Each node's signal, to pass as ``q``.

    The file has a column of nodes and a column ``q`` or ``signal`` (0.7, 70%, (0.8,0.6), gaussian:1, ...), or
    columns ``q0`` and ``q1`` for the two states. It may also be a JSON object keyed by node. A row ``*``
    stands for the nodes that have no value of their own.
    """
    return _read_values(path, G, encoding, part, "q", SIGNAL_TEXT, _signal_columns, _signal)


def read_behaviours(
    path: Path, G: Graph, *, encoding: str | None = None, part: Part = None
) -> dict[Hashable, Behaviour]:
    """Each node's behaviour, to pass as ``model``.

    The file is as for ``read_accuracies``, with a column ``behaviour`` or ``model`` (naive, logit:4, ...).
    """
    return _read_values(path, G, encoding, part, "model", BEHAVIOUR_TEXT, _behaviour_columns, parse_behaviour)


def _read_values(
    path: Path,
    G: Graph,
    encoding: str | None,
    part: Part,
    name: str,
    looks: re.Pattern[str],
    columns: Callable[[Table, list[int]], list[int]],
    parse: Callable[[Any, str], Any],
) -> dict[Hashable, Any]:
    finder = NodeFinder(G)
    with opened(path, encoding, part) as document:
        if re.match(r'\s*\{\s*"', document.whole()):
            entries = load_json(document.text, object_pairs_hook=list)
            cells, values = (
                [(f"entry {n}", label) for n, (label, _) in enumerate(entries, 1)],
                [value for _, value in entries],
            )
        else:
            table = _agent_rows(document.text, finder, looks)
            column, width = _node_column(table, finder), len(table.headings) or table.width
            alike = [
                at
                for at in range(width)
                if at != column and looks.fullmatch(next(filter(None, table.column(at)), ""))
            ]
            rows = zip(*map(table.column, columns(table, alike)), strict=True)
            cells, values = _cells(table, column), [row if row[1:] and any(row) else row[0] for row in rows]
            for row in (row for row, cells in enumerate(table.rows) if any(cells[width:])):
                raise InputError(
                    f"{table.quote(row)} has more cells than the other lines; put quotes around a value that "
                    f"holds {table.separator!r}"
                )
        given = dict(zip(_each_once(cells, G, finder, OTHERS), zip(cells, values, strict=True), strict=True))
        default = OTHERS in given and OTHERS not in G
        parsed = {
            node: parse(value, f"{where}: {name}")
            for node, ((where, _), value) in given.items()
            if value != "" or node == OTHERS or not default
        }
        return {node: parsed[node if node in parsed else OTHERS] for node in G}


def _agent_rows(text: str, finder: NodeFinder, looks: re.Pattern[str] | None = None) -> Table:
    """The rows from the first that names a node or holds data, under the headings above it."""
    table = _split(text, finder)
    if not table.rows:
        raise InputError("it is empty; list every node, one a line")

    def holds_data(row: list[str]) -> bool:
        filled = list(filter(None, row))
        if row == ["", "0"] or (
            table.separator == " " and len(row) != table.width and not finder.matches(row[0])
        ):
            return False  # pandas' header for a Series without a name, or a title
        headed = replace(table, headings=row).places(f"{NODE}|id")
        valued = looks and not headed and len(row) == table.width and any(map(looks.fullmatch, row[1:]))
        return (
            bool(valued)
            or OTHERS in row
            or any(map(finder.matches, filled))
            or None not in map(number_in, filled)
        )

    first = next((at for at, row in enumerate(table.rows[:PREAMBLE]) if holds_data(row)), 0)
    body = table.below(first - 1) if first else table
    if any(map(TOTAL.fullmatch, body.rows[-1])) and not any(
        map(finder.matches, filter(TOTAL.fullmatch, body.rows[-1]))
    ):
        body = body.where([True] * max(len(body.rows) - 1, 1))
    if len(body.headings) != body.width and not (len(body.headings) > body.width and table.separator != " "):
        return replace(body, headings=())  # a title
    if len(body.rows) == len(finder) - 1 and first and not looks and not body.places(f"{NODE}|id"):
        return table.after(first - 1)  # what passed for a header is the missing node, misspelt
    return replace(body, headings=["", ""]) if body.headings == ["", "0"] else body


def _split(text: str, finder: NodeFinder) -> Table:
    """Rows of cells. A name stays whole, though it holds a separator or starts like a comment."""
    lines = text.split("\n")
    whole = {at for at, line in enumerate(lines) if len(finder.matches(line)) == 1}
    used = [
        at
        for at, line in enumerate(lines)
        if at in whole or (line.strip(",; \t") and not COMMENT.match(line))
    ]
    if 2 * len(whole) > len(used) or len(whole) >= len(finder):
        return Table([[lines[at].strip()] for at in used], [at + 1 for at in used], "\n")

    def quoted(line: str) -> str:
        ends = [] if '"' in line else [mark.start() for mark in re.finditer(r"(?<=\S)[\s,;]", line[:200])]
        end = next((end for end in reversed(ends) if finder.matches(line[:end])), 0)
        line = f'"{line[:end]}"{line[end:]}' if re.search(r"[ ,;#%]", line[:end].strip()) else line
        return re.sub(
            r'("[^"]*")|(?<![^\s,;])signal\([^()"]*\)', lambda found: found[1] or f'"{found[0]}"', line
        )

    return Table.parse("\n".join(map(quoted, lines)))


def _node_column(table: Table, finder: NodeFinder) -> int:
    """The column that names nodes. Positions can look like nodes too; then the header decides."""
    columns = list(map(table.column, range(table.width)))
    found = [
        len({*chain(*map(finder.matches, cells))}) + len(finder) * (OTHERS in cells) for cells in columns
    ]
    # A slip among the nodes must not hand the choice to a column of positions.
    best = [place for place, count in enumerate(found) if 2 * count > max(found)]
    named = [at for at in table.places(NODE) if at in best or not best] or [
        at for at in table.places("id") if at in best
    ]
    # A column without a name may be the rows' numbers or their nodes, so it does not lose to positions.
    headed = [place for place in best if place not in table.places(f"|{POSITION}|{TRAIT}")]
    best = named or headed or [place for place in best if found[place] == max(found)] or [0]
    if len({tuple(table.column(place)) for place in best}) > 1:
        raise InputError(
            f"{table.quote(0)} has several columns that could name the nodes; add a header that calls one of "
            "them 'node', such as: position,node"
        )
    return best[0]


def _cells(table: Table, column: int) -> list[tuple[str, str]]:
    return [(f"line {line}", cell) for line, cell in zip(table.lines, table.column(column), strict=True)]


def _each_once(
    cells: Sequence[tuple[str, str]], G: Graph, finder: NodeFinder, others: str | None = None
) -> list[Hashable]:
    """The nodes that (place, text) pairs name, once each. They must be all, unless one is ``others``."""
    places: dict[Hashable, str] = {}
    for where, text in cells:
        try:
            node = text if text == others else finder.find(text)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        if node in places:
            raise InputError(f"{where} repeats {node!r} from {places[node]}; name each node once")
        places[node] = where
    if (missing := [node for node in G if node not in places]) and (others not in places or others in G):
        raise InputError(
            f"it misses {reprlib.repr(missing)}; name each node "
            f"once{f', or add a row {others} for the rest' * bool(others)}"
        )
    return list(places)


def _by_position(table: Table, column: int, nodes: list[Hashable]) -> list[Hashable]:
    named = table.places("position") or [place for place in table.places(POSITION) if place != column]
    if len(named) > 1:
        names = " and ".join(repr(table.headings[place]) for place in named)
        raise InputError(f"the columns {names} could each give the order; head the right one 'position'")
    if not named:
        for place in sorted(set(range(table.width)) - {column, *table.places(TRAIT)}):
            if _may_reorder(table.column(place)):
                raise InputError(
                    f"{table.quote(0)} has a value in column {place + 1} that may be a position; number the "
                    "turns in a column headed 'position', or delete that column to keep the order of the rows"
                )
        return nodes
    placed: dict[float, Hashable] = {}
    for row, (cell, node) in enumerate(zip(table.column(named[0]), nodes, strict=True)):
        if (position := number_in(cell)) is None or position in placed:
            raise InputError(
                f"{table.quote(row)} needs a number of its own under {table.headings[named[0]]!r}"
            )
        placed[position] = node
    return [placed[position] for position in sorted(placed)]


def _may_reorder(column: list[str]) -> bool:
    """Whether most cells start with a digit, as ranks and dates do, and they do not plainly rise."""
    cells = [cell for cell in column if re.match(r"[-=]?\d(?!\d*[a-z%]$)", cell)]
    numbers = [number for number in map(number_in, cells) if number is not None]
    if 2 * len(cells) <= len(column) or len(set(cells)) == 1:
        return False
    if len(numbers) == len(cells):  # those from 0 to 1 are flags or accuracies
        return numbers != sorted(numbers) and not all(0 <= number <= 1 for number in numbers)
    return cells != sorted(cells) or not all(re.match(r"\d{4}-\d\d-\d\d", cell) for cell in cells)


def _signal_columns(table: Table, alike: list[int]) -> list[int]:
    zero, one = (table.places(f"{ACCURACY}(?:in|if)?(?:state|theta)?{state}") for state in "01")
    places = (
        [zero[0], one[0]] if zero and one else table.places(ACCURACY) or table.places("signals?") or alike
    )
    # Any line above a pair of columns might name the states the other way round.
    if len(places) == 1 or (zero and one) or (len(places) == 2 and table.lines[0] == 1):
        return places
    raise InputError(f"{table.quote(0)} has no one column of signals; use the header node,q or node,q0,q1")


def _behaviour_columns(table: Table, alike: list[int]) -> list[int]:
    if len(places := table.places("behaviou?rs?|model") or alike) != 1:
        raise InputError(f"{table.quote(0)} has no one column of behaviours; use the header node,behaviour")
    return places


def _signal(q: Any, name: str) -> Any:
    """A cell's signal, or a pair of cells', as the plainest ``q``. A pair stays one."""
    paired = isinstance(q, tuple | list)
    signal: Any = parse_signal(tuple(map(_as_decimal, q)) if paired else _as_decimal(q), name)
    return signal.accuracies if paired else signal.as_q


def _as_decimal(cell: Any) -> Any:
    """A spreadsheet's 0,7 or 70% as 0.7."""
    if not (found := isinstance(cell, str) and re.fullmatch(r"([0-9]*[.,]?[0-9]+)\s*(%?)", cell)):
        return cell
    return str(Decimal(found[1].replace(",", ".") + "e-2" * bool(found[2])))
