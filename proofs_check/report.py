"""The verdicts as a terminal table, as JSON, and as a Markdown report."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from rich.console import Console
from rich.markdown import Markdown

from .claim import ASYMPTOTIC, FAILS, HOLDS, OURS, Claim, Result, Weight
from .evidence import Evidence, Role
from .layout import Grid, page

ROLE_NAMES = {Role.CORRECTED: "Corrected", Role.REMARK: "Remark", Role.CONTROL: "Control"}
CHANGED = "NOT AS RECORDED"


def ranked_failures(results: Sequence[Result]) -> list[Result]:
    """Heaviest first. A failure that nobody has weighed leads."""
    ranks = [None, *Weight]
    return sorted((r for r in results if r.verdict == FAILS), key=lambda r: ranks.index(r.claim.weight))


def counts_text(verdicts: Sequence[tuple[Claim, str]]) -> str:
    """Failures that bear on a result are counted apart from slips, and our claims apart from the paper's."""
    theirs = [(claim, verdict) for claim, verdict in verdicts if claim.section != OURS]
    counts = Counter(verdict for _, verdict in theirs)
    slips = sum(verdict == FAILS and claim.weight is Weight.SLIP for claim, verdict in theirs)
    return (
        f"Statements of the paper: {len(theirs)}. Holding on all that was checked: {counts[HOLDS]}. "
        f"Asymptotic, and so undecided: {counts[ASYMPTOTIC]}. Failing, with a bearing on a result: "
        f"{counts[FAILS] - slips}. Slips: {slips}. Statements of our own: {len(verdicts) - len(theirs)}."
    )


def summary(results: Sequence[Result]) -> str:
    changed = ", ".join(result.claim.id for result in results if not result.as_recorded)
    outcome = f"{CHANGED}: {changed}." if changed else "Every outcome is the recorded one."
    return f"{counts_text([(result.claim, result.verdict) for result in results])} {outcome}"


def to_json(results: Sequence[Result]) -> str:
    def entry(result: Result) -> dict[str, Any]:
        claim = result.claim
        return {
            "id": claim.id,
            "section": claim.section,
            "statement": claim.statement,
            "quote": claim.quote,
            "reading": claim.reading,
            "rests_on": claim.rests_on,
            "verdict": result.verdict,
            "basis": result.basis,
            "recorded": claim.recorded,
            "as_recorded": result.as_recorded,
            "weight": claim.weight and claim.weight.value,
            "effect": claim.effect,
            "evidence": [
                vars(e) | {"holds": e.holds, "kind": e.kind.value, "role": e.role.value}
                for e in result.evidence
            ],
        }

    return json.dumps(list(map(entry, results)), indent=2)


def to_markdown(results: Sequence[Result], command: str) -> str:
    """Every claim with all its evidence."""
    failures = ranked_failures(results)
    groups = {
        "What fails, heaviest first": failures,
        "What holds": [result for result in results if result.verdict == HOLDS],
        "What no finite check decides": [result for result in results if result.verdict == ASYMPTOTIC],
    }
    parts = [
        page("evidence.md", command=command, summary=summary(results), verdicts=_verdicts(results).markdown())
    ]
    for title, group in groups.items():
        parts += [f"## {title}"] * bool(group) + list(map(_details, group))
    return "\n\n".join(parts)


def show(results: Sequence[Result], console: Console, *, details: bool) -> None:
    """Each claim's evidence, or else a line for each claim and then the evidence that has changed."""
    if not details:
        console.print(_verdicts(results).rich())
    for result in (result for result in results if details or not result.as_recorded):
        console.print(Markdown(_details(result)), "")
    console.print(summary(results), markup=False, highlight=False)


def _verdicts(results: Sequence[Result]) -> Grid:
    ranked = ranked_failures(results) + [result for result in results if result.verdict != FAILS]
    rows = [
        (r.claim.id, r.claim.section, _verdict_text(r), ", ".join(r.claim.rests_on), "; ".join(r.basis))
        for r in ranked
    ]
    return Grid(("claim", "section", "verdict", "rests on", "covered"), rows)


def _verdict_text(result: Result) -> str:
    claim, text = result.claim, result.verdict
    if text == FAILS and claim.weight:
        text += f": {claim.weight.value}"
    elif text == HOLDS and claim.reading:
        text += ", under a reading"
    return text if result.as_recorded else f"{text} ({CHANGED})"


def _details(result: Result) -> str:
    claim = result.claim
    place = "Our own statement" if claim.section == OURS else f"In paraphrase ({claim.section})"
    lines = [f"### {claim.id}", "", f"{place}: {claim.statement}", ""]
    lines += ["In the paper's words:", "", f"> {claim.quote}", ""] * bool(claim.quote)
    lines.append(f"Verdict: **{_verdict_text(result)}**. It rests on {' and '.join(claim.rests_on)}.")
    lines += [f"Reading: {claim.reading}."] * bool(claim.reading)
    if claim.effect:
        lines += ["", f"Consequence: {claim.effect}"]
    return "\n".join([*lines, "", *_evidence_lines(result)])


def _evidence_lines(result: Result) -> Iterator[str]:
    yield from (f"- {_evidence_text(piece)}" for piece in result.on(Role.PRINTED))
    for role, name in ROLE_NAMES.items():
        for statement, pieces in groupby(result.on(role), key=lambda piece: piece.statement):
            yield f"- **{name}.** {statement}"
            yield from (f"  - {_evidence_text(piece)}" for piece in pieces)


def _evidence_text(piece: Evidence) -> str:
    changed = "" if piece.as_recorded else f" **{CHANGED}**, which is: {piece.recorded}."
    return f"{piece.outcome.capitalize()} ({piece.basis}): {piece.detail}.{changed}"
