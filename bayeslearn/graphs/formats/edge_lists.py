"""Edge lists and adjacency lists."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from ...errors import InputError
from ..listing import Listing, count_of, unclear
from ..table import Table, number_in, plain, quote_line, weight_of
from . import columns as found
from . import sizes
from .columns import ABOUT_EDGE, ROW_NUMBER, WEIGHT, Choice, is_numbered, name_columns
from .matrices import read_matrix

ATTRIBUTES = re.compile(r"""(?<=[ \t,;|])\{(?:['"].*)?\}[ \t]*$""", re.MULTILINE)
WEIGHT_ATTRIBUTE = re.compile(r"""['"]weight['"]: *(?:np\.\w+\()?['"]?([^,)}'"]+)""")
END_COMMENT = re.compile(r'^( *\d+ *[ ,;\t] *\d+(?:[ ,;\t][^#"\n]*)?) #.*', re.MULTILINE)
HASHTAG = re.compile(r"[#%]\w")
DIRECTIONS = {"directed": True, "true": True, "undirected": False, "mutual": False, "false": False}


def parse_table(text: str, form: str | None, columns: Choice) -> Listing:
    """Rows and columns, in the given form or in the one that they plainly have."""
    if "{" in text:  # networkx ends each line with a dict, of which only the weight matters
        text = ATTRIBUTES.sub(lambda attributes: [*WEIGHT_ATTRIBUTE.findall(attributes[0]), "1"][0], text)
    if " #" in text:
        text = END_COMMENT.sub(r"\1", text)
    table = _with_hashtags(Table.parse(text), form)
    size, (kind, weights) = sizes.size_in_comments(table), sizes.konect_kinds(table)
    declared = bool(size or kind)
    if (
        table.rows
        and form in (None, "matrix", "bipartite")
        and not (columns or declared)
        and (matrix := read_matrix(table, form))
    ):
        return matrix
    remarks = _remarks_on_comments(table)
    if (
        table.rows
        and form in (None, "table")
        and not size
        and (size := sizes.size_in_first_row(table, form == "table"))
    ):
        remarks.append(f"{table.quote(0)} read as the size")
        table, form = table.after(1), "edges"
    listing = _read_rows(table, form, columns, declared)
    listing.remarks += remarks
    listing.directed |= kind == "asym"
    if size:
        size.check_edges(len(listing.sources))
    if weights == "dynamic":
        _keep_last_events(listing, table, either_way=kind == "sym")
    elif weights in ("weighted", "multiweighted"):  # ratings, among which 0 is one like any other
        listing.weights = ()
    if kind == "bip" or form == "bipartite":
        listing.separate_sides()
    if size:
        size.add_nodes(listing)
    return listing


def read_edges(table: Table, source: int, target: int, weight: int | None) -> Listing:
    """The edges of rows that all hold data. A row with only a source declares that node."""
    sources, targets = table.column(source), table.column(target)
    listing = Listing(sources, targets)
    if "" in sources:
        raise InputError(f"{table.quote(sources.index(''))} has no source; name one, or delete the line")
    if "\n" in "".join(sources + targets):
        row = ["\n" in u + v for u, v in zip(sources, targets, strict=True)].index(True)
        raise InputError(f"{table.quote(row)} has a name that runs over several lines; check its quotes")
    if "" in targets:
        paired = list(map(bool, targets))
        listing.sources, listing.targets = list(compress(sources, paired)), list(filter(None, targets))
        _declare_lone_nodes(table, sources, paired, listing)
        table = table.where(paired)
    if weight is not None:
        cells = table.column(weight)
        values = {cell: 1.0 if cell[:2] in ("", "#", "# ") else number_in(cell) for cell in set(cells)}
        listing.weights = [values[cell] or 0.0 for cell in cells]
        if None in values.values():
            row = list(map(values.get, cells)).index(None)
            weight_of(cells[row], f"line {table.lines[row]}")
    _read_directions(table, listing)
    return listing


def _read_rows(table: Table, form: str | None, columns: Choice, declared: bool) -> Listing:
    body, above = found.below_header(table, form, columns)
    if not body.rows:
        return Listing()
    remarks = (
        [f"{table.quote(above - 1)} read as {'the header' if body.headings else 'a title'}"] if above else []
    )
    places: Sequence[int] = found.chosen_places(body, columns)
    if form == "adjlist" or len(columns) > 2:
        listing = _read_neighbours(body, places or found.survey_places(body))
    else:
        if form != "edges" and (shorter := body.without_total()) is not body:
            remarks.append(f"{body.quote(-1)} read as a total")
            body = shorter
        certain = form == "edges" or (declared and not body.headings)
        source, target = places or ((0, 1) if certain else found.end_places(body, form))
        if not certain:
            _refuse_stray_cells(body, source)
        weight = _weight_place(body, source, target, certain=bool(form or columns))
        listing = read_edges(body, source, target, weight)
        if body.width > 2 or columns:
            weights = "" if weight is None else f", weights from {name_columns(body, [weight])}"
            remarks.append(f"nodes from the columns {name_columns(body, [source, target])}{weights}")
    listing.remarks[:0] = remarks
    return listing


def _read_neighbours(table: Table, places: Sequence[int]) -> Listing:
    """Each row holds a node and then its neighbours. Under a header, NA and - name nobody."""
    nodes = [cell.removesuffix(":") for cell in table.column(places[0])]
    if "" in nodes:
        raise InputError(f"{table.quote(nodes.index(''))} must start with a node; fill its first column")
    nobody = {"", *({"NA", "N/A", "-"} - {*nodes} if table.headings else ())}
    named = set(places[1:])
    pairs = [
        (node, cell)
        for node, row in zip(nodes, table.rows, strict=True)
        for at, cell in enumerate(row)
        if at in named and cell not in nobody
    ]
    listing = Listing([u for u, _ in pairs], [v for _, v in pairs], nodes)
    if table.headings:
        listing.remarks.append(f"nodes from the columns {name_columns(table, places)}")
        if absent := sorted({*listing.targets} - {*nodes}):
            listing.remarks.append(
                f"{count_of(len(absent), 'node')} named without a row, such as {absent[0]!r}"
            )
    return listing


def _weight_place(table: Table, source: int, target: int, certain: bool) -> int | None:
    """The column headed as a weight, or without headings the third. Any other with a 0 might be one."""
    if not table.headings:
        place = 3 if _type_places(table) else 2
        cells = set(table.column(place)) if {source, target} == {0, 1} else set()
        return place if any(number_in(cell) is not None for cell in cells) else None
    if named := [
        at
        for at in table.places(".*weights?") + table.places(WEIGHT)
        if at in table.places(WEIGHT) and at not in (source, target)
    ]:
        return named[0]
    known = {source, target, *table.places(f"{ROW_NUMBER}|{ABOUT_EDGE}|id|label|(?:is)?directed")}
    for place in () if certain else sorted(set(range(len(table.headings))) - known):
        cells = table.column(place)
        values = {cell: number_in(cell) for cell in set(cells) - {""}}
        if 0 in values.values() and None not in values.values():
            raise InputError(
                f"{table.quote(list(map(values.get, cells)).index(0))} has 0 under "
                f"{table.headings[place]!r}; head that column Weight if 0 is no link, "
                "or read table:FILE (form='table') to keep every link"
            )
    return None


def _type_places(table: Table) -> list[int]:
    if table.headings:
        return table.places("(?:is)?directed") or table.places("(?:edge)?type|direction")
    return [2] if table.rows and "".join(table.rows[0][2:3]).lower() in ("directed", "undirected") else []


def _read_directions(table: Table, listing: Listing) -> None:
    """Follow a column Type or Directed. Numbers under Type, or many words, are kinds of links."""
    for place in _type_places(table)[:1]:
        cells, yes_or_no = table.column(place), place in table.places("(?:is)?directed")
        meanings = {cell: DIRECTIONS.get(plain(cell)) for cell in set(cells)}
        if yes_or_no:
            meanings |= {cell: bool(answer) for cell in meanings if (answer := number_in(cell)) in (0, 1)}
            meanings |= {"Y": True, "y": True, "N": False, "n": False}
        one_way = list(map(meanings.__getitem__, cells))
        listing.set_directions(list(map(bool, one_way)))
        unknown = {
            cell for cell in cells if meanings[cell] is None and (yes_or_no or number_in(cell) is None)
        }
        if unknown and (listing.directed or 0 < len(unknown - {""}) <= 2):
            listing.undecided, listing.mutual = (
                table.quote([cell in unknown for cell in cells].index(True)),
                False,
            )


def _keep_last_events(listing: Listing, table: Table, either_way: bool) -> None:
    """In a dynamic network +1 adds a link and -1 removes it, at the time in the fourth column."""
    times = [number_in(row[3]) or 0 if row[3:] else 0 for row in table.rows if row[1:]]
    events = zip(times, listing.sources, listing.targets, listing.weights or [1] * len(times), strict=False)
    last = {
        (max(u, v), min(u, v)) if either_way else (u, v): change
        for _, u, v, change in sorted(events, key=lambda event: event[0])
    }
    listing.sources, listing.targets = [u for u, _ in last], [v for _, v in last]
    listing.weights = [change > 0 for change in last.values()]
    listing.remarks.append("dynamic: the links that remain at the end")


def _refuse_stray_cells(table: Table, source: int) -> None:
    """A row with more cells than the others may hold a name that was split, or R's row name."""
    known = len(table.headings) or min(filter((1).__lt__, map(len, table.rows)), default=2)
    if max(map(len, table.rows)) <= known:
        return
    named = not is_numbered(table.column(source))
    if table.headings and not named and table.width == known + 1 and table.is_key(0):
        raise InputError(
            f"{table.quote(0)} has one cell more than the header; add 'row' at the header's start for row "
            "numbers, or a name such as 'weight' at its end"
        )
    for row, cell in enumerate(
        table.column(known) if named and (table.headings or table.separator == " ") else ()
    ):
        if cell and not cell.startswith("#") and (table.headings or number_in(cell) is None):
            other = "" if table.headings else ", or read edges:FILE to use the first two cells"
            raise InputError(
                f"{table.quote(row)} has more than {known} cells; put quotes around names that hold "
                f"{table.separator!r}{other}"
            )


def _declare_lone_nodes(table: Table, sources: list[str], paired: list[bool], listing: Listing) -> None:
    linked = {*listing.sources, *listing.targets}
    numbered = is_numbered(linked)
    for row in (
        row for row, has_target in enumerate(paired) if not has_target and sources[row] not in linked
    ):
        node = sources[row]
        other_separator = re.search("[,;\t|]", node) and len(table.rows[row]) == 1
        like_a_note = " " in node and table.gap_after(row - 1) and not any(paired[row:])
        if not linked or other_separator or like_a_note or (numbered and not is_numbered([node])):
            raise InputError(
                f"{table.quote(row)} is not an edge; write two nodes separated as on the other lines, or "
                "start the line with '# ' to skip it"
            )
        listing.nodes.append(node)
    listing.remarks.append(
        f"{count_of(paired.count(False), 'line')} with one node and no edge, from "
        f"{table.quote(paired.index(False))}"
    )


def _remarks_on_comments(table: Table) -> list[str]:
    amid = [line for line in table.comments if table.lines and line > table.lines[0]]
    remarks = [
        f"skipped {count_of(len(amid), 'comment')} among the rows, from "
        f"{quote_line(line, table.comments[line])}"
        for line in amid[:1]
    ]
    called = any(re.match(r"#\s*Directed\b", comment) for comment in table.comments.values())
    return remarks + ["a comment calls it directed, which counts only with --directed"] * called


def _with_hashtags(table: Table, form: str | None) -> Table:
    """Take back the comments that are edges from a node such as #metoo."""
    tagged = {line: table.split(text) for line, text in table.comments.items() if HASHTAG.match(text)}
    nodes = {cell for row in table.rows for cell in row[:2]} if tagged else set()
    if nodes and is_numbered(nodes):  # "#1,2" is a comment, unlike a failed formula
        tagged = {at: row for at, row in tagged.items() if re.fullmatch(r"#N/A|#[A-Z/0]+[!?]", row[0])}
    tagged = {
        at: row for at, row in tagged.items() if len(row) == (table.width or len(row)) > 1 or row[0] in nodes
    }
    tagged = {
        at: row
        for at, row in tagged.items()
        if found.named_header(Table([row], [at], table.separator)) is None
    }
    if tagged and (
        form in ("edges", "table") or any(map(HASHTAG.match, nodes | {row[-1] for row in tagged.values()}))
    ):
        lines, rows = zip(*sorted([*zip(table.lines, table.rows, strict=True), *tagged.items()]), strict=True)
        return replace(
            table,
            rows=list(rows),
            lines=list(lines),
            comments={at: text for at, text in table.comments.items() if at not in tagged},
        )
    for line, row in tagged.items():
        if row[1] in nodes or (table.separator != " " and table.lines and line > table.lines[0]):
            raise unclear(
                f"{quote_line(line, table.comments[line])}, unless a space after {row[0][0]} makes it a "
                "comment,",
                {"edges": "an edge", "table": "an edge below a header"},
            )
    return table
