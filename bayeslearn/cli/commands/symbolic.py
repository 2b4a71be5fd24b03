"""``bayeslearn symbolic``."""

from typing import Any

import click

import bayeslearn as bl

from .. import options
from ..output import current_run, show
from ..plots import draw


@options.network_command(
    "symbolic complete:4",
    "symbolic butterfly:2 --model majority --format latex",
    "symbolic complete:5 --model bayes,1=signal",
    "symbolic karate --order random --seed 2 --show changes",
)
@options.add(options.order, options.model, options.ties, options.seed)
@options.add(options.memory, options.time_limit, options.output_format)
@options.shown(
    ["pieces", "changes"],
    "The polynomials; or who changes its mind at each breakpoint, and on which observation.",
)
@options.plot("L against q, with its breakpoints")
def command(shown: str, **arguments: Any) -> None:
    """Find each agent's quality for every q, as polynomials."""
    solution, run = bl.solve_symbolic(**arguments), current_run()
    if shown == "changes":
        show(solution.change_table())
    elif run.format != "latex":
        show(solution)
    else:
        if solution.options.seed is not None:
            run.use_seed()
        click.echo(solution.to_latex(), nl=False)
    draw("plot_against_q", solution)
