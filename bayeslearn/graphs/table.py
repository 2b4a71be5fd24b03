"""Text as rows of cells, whatever separates them."""

import csv
import math
import re
import reprlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import chain, compress

from ..errors import InputError
from .files import Part, Path, opened
from .limits import check_lines

PREAMBLE = 30  # rows among which titles and a header are sought
SAMPLE = 200
COMMENT = re.compile(r"^[^\S\n]*((?:[#%]|// |```|sep=.$).*)", re.MULTILINE)
TUPLE = re.compile(
    r"""("[^"]*")|(?<![^\s,;|])\((?:-?[\d./]+|'\w*')(?:, ?(?:-?[\d./]+|'\w*'))+\)(?![^\s,;|])"""
)
EXPONENT = re.compile(r"(?<![^\s,;])[0-9](?:\.([0-9]{1,30}))?([eE])\+([01][0-9])(?![^\s,;])")
SEPARATORS = {"\t": r"[^,;]\t", ";": ";", ",": r"^(?!\d+\s+\d+\s).*,", "|": r"\|"}  # "1 2 0,5" has spaces
TOTAL = re.compile(r"(?:grand |sub)?(?:totals?|sum):?", re.IGNORECASE)
# Spreadsheets write these in capitals, which sets them apart from names such as Vero.
TRUE = "WAHR VRAI VERDADERO VERDADEIRO VERO WAAR SANT SAND SANN TOSI PRAWDA PRAVDA IGAZ DOĞRU ИСТИНА ΑΛΗΘΕΣ"
FALSE = "FALSCH FAUX FALSO ONWAAR FALSKT FALSK USANN EPÄTOSI FAŁSZ NEPRAVDA HAMIS YANLIŞ ЛОЖЬ ΨΕΥΔΕΣ"
TRUTHS = dict.fromkeys(f"{TRUE} true yes ja oui sí".split(), 1.0)
TRUTHS |= dict.fromkeys(f"{FALSE} false no nein nee nej non".split(), 0.0)


@dataclass(frozen=True)
class Table:
    """The rows that are not empty, with their line numbers, and the comments by line number."""

    rows: list[list[str]]
    lines: list[int]
    separator: str
    comments: dict[int, str] = field(default_factory=dict)
    headings: Sequence[str] = ()
    margin: int = 0  # empty columns that were dropped on the left
    quotes_first_cell: bool = False

    @staticmethod
    def parse(text: str, separator: str | None = None) -> "Table":
        """Split a text. The separator " " stands for any run of blanks."""
        check_lines(text, others=1000)
        if "(" in text:
            text = TUPLE.sub(lambda found: found[1] or f'"{found[0]}"', text)  # (0, 1) is one cell
        if "+" in text:
            text = EXPONENT.sub(_in_full, text)
        lines = text.split("\n")
        found = enumerate(map(COMMENT.match, lines) if COMMENT.search(text) else (), 1)
        comments = {at: comment[1] for at, comment in found if comment}
        for at in comments:
            lines[at - 1] = ""
        separator = separator or _choose_separator([*filter(str.strip, lines)] or [*comments.values()])
        rows, numbers = _split(lines, separator, '"' in text)
        filled = list(map(any, rows))
        rows, numbers = list(compress(rows, filled)), list(compress(numbers, filled))
        widest = max(map(len, rows), default=0)
        used = [at for at in range(widest) if any(at < len(row) and row[at] for row in rows)] or [0]
        if used[-1] - used[0] + 1 < widest:  # a spreadsheet's empty columns on either side
            rows = [row[used[0] : used[-1] + 1] for row in rows]
        quoted = bool(rows) and lines[numbers[-1] - 1].startswith('"')
        return Table(rows, numbers, separator, comments, (), used[0], quoted)

    def split(self, line: str) -> list[str]:
        """The cells of one more line, without the empty ones past the table's width."""
        cells = _split([line if line.count('"') % 2 == 0 else line.replace('"', "")], self.separator, True)[
            0
        ][0]
        return cells[: self.width] + list(filter(None, cells[self.width :]))

    def after(self, count: int) -> "Table":
        """The table without its first rows."""
        return replace(self, rows=self.rows[count:], lines=self.lines[count:]) if count else self

    def where(self, keep: list[bool]) -> "Table":
        """The table of some of the rows."""
        return replace(self, rows=list(compress(self.rows, keep)), lines=list(compress(self.lines, keep)))

    def below(self, header: int) -> "Table":
        """The rows below a header, which files joined end to end repeat. R leaves row names unheaded."""
        headings, body = self.rows[header], self.after(header + 1)
        if headings in body.rows:
            body = body.where([row != headings for row in body.rows])
        unheaded = body.quotes_first_cell and len(headings) == body.width - 1 and body.is_key(0)
        return replace(body, headings=[""] * unheaded + headings)

    def without_total(self) -> "Table":
        """The table without a last row that is called a total, or that holds the sums of its columns."""
        last = self.rows[-1] if len(self.rows) > 1 else [""]
        word = next(filter(None, last), "")
        sums = {at: number_in(cell) for at, cell in enumerate(last) if at and cell and cell != word}
        adds_up = (
            number_in(word) is None
            and len(last) > 2
            and bool(sums)
            and all(v is not None for v in sums.values())
        )
        if adds_up:
            amounts = {at: list(filter(None, map(number_in, self.column(at)[:-1]))) for at in sums}
            adds_up = max(map(len, amounts.values())) > 1 and all(
                math.isclose(sum(amounts[at]), sums[at] or 0) for at in sums
            )
        if (adds_up or TOTAL.fullmatch(word)) and not any(word in row[:2] for row in self.rows[:-1]):
            return replace(self, rows=self.rows[:-1], lines=self.lines[:-1])
        return self

    def column(self, place: int) -> list[str]:
        """One cell of each row; empty where the row is too short."""
        return [row[place] if place < len(row) else "" for row in self.rows]

    def is_key(self, place: int) -> bool:
        """Whether a column never repeats a cell."""
        return len(set(self.column(place))) == len(self.rows)

    def places(self, pattern: str) -> list[int]:
        """The columns whose headings match, once ``plain``."""
        return [place for place, name in enumerate(self.headings) if re.fullmatch(pattern, plain(name))]

    @cached_property
    def width(self) -> int:
        """The commonest number of cells in a row; that of the later rows on a draw."""
        return Counter(map(len, reversed(self.rows))).most_common(1)[0][0] if self.rows else 0

    def count_titles(self) -> int:
        """How many rows at the top have another shape than the table, in words that it does not use."""
        for at, row in enumerate(self.rows[: min(PREAMBLE, len(self.rows) - 1)]):
            filled, widest = list(filter(None, row)), max(map(len, self.rows[at + 1 : at + SAMPLE]))
            short = len(filled if self.gap_after(at) and row[0] else row) < self.width - 1
            long = len(row) > widest and (self.separator == " " or self.gap_after(at))
            if (
                not (len(filled) == 1 or short or long)
                or number_in(filled[0]) is not None
                or self.recur(filled, at)
            ):
                return at
        return min(PREAMBLE, max(len(self.rows) - 1, 0))

    def recur(self, cells: Iterable[str], row: int) -> bool:
        """Whether any of these cells that is a word is found again below a row."""
        words = {cell for cell in cells if cell and number_in(cell) is None}
        return bool(words) and not words.isdisjoint(chain.from_iterable(self.rows[row + 1 :]))

    def gap_after(self, row: int) -> bool:
        """Whether an empty line or a comment follows a row."""
        return row + 1 < len(self.rows) and self.lines[row + 1] > self.lines[row] + 1

    def quote(self, row: int) -> str:
        """A row's line number and its text, for a message."""
        return quote_line(self.lines[row], self.separator.join(self.rows[row]).strip(self.separator))


def read_table(
    path: Path, headings: Sequence[str], *, encoding: str | None = None, part: Part = None
) -> Table:
    """The rows of a file or a sheet below the first row that has all these ``plain`` headings."""
    with opened(path, encoding, part) as document:
        table = Table.parse(document.whole())
        missing = [
            [name for name in headings if name not in map(plain, row)] for row in table.rows[:PREAMBLE]
        ]
        if lacking := min(missing, key=len, default=headings):
            raise InputError(f"it has no column {lacking[0]!r}; it needs the headings {', '.join(headings)}")
        return table.below(missing.index([]))


def plain(name: str) -> str:
    """A heading without case, spacing, punctuation or a note in brackets."""
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", unicodedata.normalize("NFKC", name[:200]).casefold())


def quote_line(number: int, text: str) -> str:
    """A line's number and the start of its text, for a message."""
    return f"line {number} ({text if len(text) <= 50 else text[:47] + '...'!r})"


def number_in(cell: str) -> float | None:
    """The number in a cell, with a decimal point or comma, if it holds one."""
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return TRUTHS.get(cell, TRUTHS.get(cell.lower()))
    return None if math.isnan(value) else value


def weight_of(value: object, where: str) -> float:
    """A link's weight, which is 1 if none is given."""
    weight = 1.0 if value in (None, "") else number_in(str(value).strip() or "1")
    if weight is None:
        raise InputError(f"{where} has the weight {reprlib.repr(value)}; write a number, 0 for no link")
    return weight


def _in_full(number: re.Match[str]) -> str:
    """R writes the node 100000 as 1e+05, and NumPy 1 as 1.000e+00. Excel's 1.23457E+11 is rounded."""
    decimals, letter, power = number.groups("")
    rounded = len(decimals) < int(power) and (letter == "E" or len(decimals) > 2)
    return number[0] if rounded else f"{Decimal(number[0]).normalize():f}"


def _choose_separator(lines: list[str]) -> str:
    """The mark found on most lines, if that is at least half of those that have several parts."""
    sample = [
        re.sub(r'"[^"]*"', "x", line[:10_000]).strip(" ") for line in lines[:: len(lines) // SAMPLE + 1]
    ]
    counts = {mark: sum(bool(re.search(seen, line)) for line in sample) for mark, seen in SEPARATORS.items()}
    best = max(counts, key=counts.__getitem__)
    several = sum(bool(re.search(r"[\s,;|]", line)) for line in sample)
    mixed = best == "\t" and any(re.fullmatch(r"\d+ +\d+([ \t].*)?", line) for line in sample)
    return " " if not counts[best] or 2 * counts[best] < several or mixed else best


def _split(lines: list[str], separator: str, quotes: bool) -> tuple[list[list[str]], Sequence[int]]:
    """Rows, and the line on which each starts."""
    if not quotes:
        cells = (
            map(str.split, lines)
            if separator == " "
            else ([*map(str.strip, line.split(separator))] for line in lines)
        )
        return list(cells), range(1, len(lines) + 1)
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    # The added empty line comes back as an empty row, unless a quote is still open.
    reader = csv.reader((line + "\n" for line in [*lines, ""]), delimiter=separator, skipinitialspace=True)
    rows, starts = [], [1]
    try:
        for row in reader:
            rows.append(list(map(str.strip, row)))
            starts.append(reader.line_num + 1)
    except csv.Error:
        raise InputError(f"line {starts[-1]} starts an endless cell; close or remove its quote") from None
    if rows.pop():
        raise InputError(f"line {starts[-2]} opens a quote that never closes; close or remove it")
    return rows, starts[:-2]
