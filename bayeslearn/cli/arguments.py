"""Turns typed text into the Python API's arguments, once the graph is known."""

import os
import re
import reprlib
from collections.abc import Hashable, Sequence
from typing import Any

from .. import graphs
from ..arguments import seed_of
from ..errors import InputError
from ..graphs.labels import NodeFinder
from ..model import parse_fraction
from ..network import Graph
from ..orders.names import is_name, parse_name
from .networks import load
from .output import current_run

MAX_ACCURACIES = 10_000
_PROTECTED = r'"[^"]*"|\([^()]*\)'


def interpret(parameters: dict[str, Any], reading: dict[str, Any]) -> None:
    """Replace ``network`` by ``G``, and the texts of ``q``, ``order`` and ``rng`` by their values."""
    run = current_run()
    run.network = parameters.pop("network")
    run.seed_drawn = parameters.get("rng") is None
    run.seed = seed_of(parameters.get("rng"))
    if "rng" in parameters:
        parameters["rng"] = run.seed
    G = parameters["G"] = None if run.network is None else load(run.network, reading)
    if G is None:
        return
    if isinstance(parameters.get("q"), str):
        parameters["q"] = parse_q(G, parameters["q"])
    if isinstance(parameters.get("order"), str):
        parameters["order"] = parse_order(G, parameters["order"])


def split_list(text: str, separators: str = "") -> list[str]:
    """The items between commas, or semicolons if there are any. Brackets and quotes protect a label."""
    separators = separators or (";" if ";" in re.sub(_PROTECTED, "", text) else ",\n")
    items = re.findall(f"(?:{_PROTECTED}|[^{separators}])+", text)
    return [item.strip().replace('"', "") for item in items if item.strip()]


def parse_q(G: Graph, text: str) -> Any:
    """One accuracy, a pair in brackets, or a file of accuracies."""
    if _is_file(text):
        return graphs.read_accuracies(text, G)
    if pair := re.fullmatch(r"\s*[(\[](.*)[)\]]\s*", text):
        return tuple(split_list(pair[1]))
    if re.search(r"\.[a-z]{2,}$", text, re.IGNORECASE):
        raise InputError(f"--q {text}: there is no such file; check the path")
    if "," in text:
        raise InputError(
            f"--q {text} is unclear; write one accuracy as 0.7, a pair for states 0 and 1 as '(0.8,0.6)', "
            "and use the command sweep for several"
        )
    return text


def parse_accuracies(G: Graph, *texts: str) -> list[Any]:
    """Lists of what ``parse_q`` reads, and of ranges FIRST:LAST:STEP."""
    items = [item for text in texts for item in ([text] if _is_file(text) else split_list(text))]
    return [q for item in items for q in (_range(item) if item.count(":") == 2 else [parse_q(G, item)])]


def _range(text: str) -> list[Any]:
    first, last, step = (parse_fraction(part, "q") for part in text.split(":"))
    if step <= 0 or not 0 <= (last - first) / step < MAX_ACCURACIES:
        raise InputError(
            f"--q {text} must be FIRST:LAST:STEP, rising in at most {MAX_ACCURACIES:,} steps, "
            "as in 0.55:0.95:0.05"
        )
    return [first + step * index for index in range((last - first) // step + 1)]


def parse_order(G: Graph, text: str) -> str | list[Hashable]:
    """An order's name, or the agents of a file or a typed list."""
    if is_name(text):
        current_run().order_named = True
        return text
    if _is_file(text):
        return graphs.read_order(text, G)
    items = split_list(text)
    if len(items) == 1 and len(G) > 1:
        if re.search(r"\.[a-z]{2,}$|/", text, re.IGNORECASE):
            raise InputError(f"--order {text}: there is no such file; check the path")
        items = split_list(text, r"\s")
        if len(items) == 1:
            parse_name(text)  # its error suggests the nearest name
    return graphs.find_nodes(G, items)


def parse_orders(G: Graph, texts: Sequence[str]) -> dict[str, str | list[Hashable]]:
    """Several orders, each under a name of its own."""
    from ..results.arranging import numbered

    parsed = [parse_order(G, text) for text in texts]
    names = [
        text if isinstance(order, str) or os.path.exists(text) else "given"
        for text, order in zip(texts, parsed, strict=True)
    ]
    return dict(zip(numbered(names), parsed, strict=True))


def parse_seen(G: Graph, sees: Sequence[Hashable], text: str) -> dict[Hashable, int]:
    """Actions as ``a=1,b=0``, where ``*=1`` stands for all others; or as ``10``, in decision order."""
    if re.fullmatch("[01]*", text):
        if len(text) != len(sees):
            raise InputError(f"--seen needs an action for each of {reprlib.repr(list(sees))}, as in a=1,b=0")
        return dict(zip(sees, map(int, text), strict=True))
    finder = NodeFinder(G)
    actions: dict[Hashable, int] = {}
    others: dict[Hashable, int] = {}
    for item in split_list(text):
        label, equals, action = (part.strip() for part in item.rpartition("="))
        if (
            not equals
            or action not in ("0", "1")
            or (others if label == "*" else finder.find(label) in actions)
        ):
            raise InputError(f"--seen has {item!r}; give each agent one action, as in a=1,b=0")
        if label == "*":
            others = dict.fromkeys(sees, int(action))
        else:
            actions[finder.find(label)] = int(action)
    return others | actions


def _is_file(text: str) -> bool:
    return os.path.exists(text) and not os.path.isdir(text)  # a pipe will do
