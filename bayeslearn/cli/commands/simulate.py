"""``bayeslearn simulate``."""

from typing import Any

import click

import bayeslearn as bl

from .. import options
from ..output import current_run, show
from ..plots import draw


@options.network_command(
    "simulate karate --runs 100000",
    "simulate pa:1000:5 --model majority --order high-value:30 --seed 1",
    "simulate complete:10 --model logit:4 --runs 50 --show choices --format csv",
    "simulate grid:20 --order random --runs 10000 --runs-per-order 500 --jobs 2 --format csv",
)
@options.add(options.q, options.order, options.model, options.ties, options.prior, options.seed)
@click.option("--runs", type=click.IntRange(min=1), default=1000, show_default=True, help="How many runs.")
@click.option(
    "--runs-per-order",
    type=click.IntRange(min=1),
    help="How many runs share each draw of a random order. More is quicker.  "
    "[default: 1, unless orders are dear, as they are where rules must be fitted]",
)
@click.option(
    "--rules",
    type=click.Choice(["auto", "exact", "fitted"], case_sensitive=False),
    default="auto",
    show_default=True,
    help="A Bayesian agent's rule is exact where that is cheap and fitted to samples otherwise; or always "
    "exact; or always fitted.",
)
@options.n_jobs
@options.shown(
    ["quality", "runs", "choices"],
    "Each agent's estimated quality; each run's share of right agents; or each signal and choice, as the "
    "commands score and fit read them.",
)
@options.add(
    options.memory,
    options.time_limit,
    options.output_format,
    options.plot("the distribution of the number of right agents"),
)
def command(shown: str, **arguments: Any) -> None:
    """Estimate the qualities by simulated runs, with standard errors.

    It takes any network. Where a Bayesian agent's exact rule is out of reach, it follows a rule that is
    fitted to simulated worlds, and the output says so.
    """
    if shown == "choices":
        if current_run().plot:
            raise click.UsageError(
                "--plot draws the number of right agents, which --show choices does not count"
            )
        del arguments["n_jobs"]
        show(bl.simulate_choices(**arguments))
        return
    simulation = bl.simulate(**arguments)
    show(simulation.by_run() if shown == "runs" else simulation)
    draw("plot_counts", simulation)
