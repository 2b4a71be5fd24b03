"""Runs the benchmarks, and prints each figure beside its goal as a Markdown table."""

import importlib

import click

TOPICS = (
    "speed", "untuned", "options", "reach", "frontier", "limits", "growth", "enumeration", "symbolic",
    "census", "optimum", "search", "simulation", "comparing", "scoring", "reading", "commands",
    "calibration", "fitting",
)  # fmt: skip


@click.command()
@click.argument("topics", nargs=-1, type=click.Choice(TOPICS))
def main(topics: tuple[str, ...]) -> None:
    """Run the given TOPICS, or all. BAYESLEARN_EMAIL names the file of email-univ, which some rows need."""
    for topic in topics or TOPICS:
        print(f"\n### {topic}\n\n| what | measured | goal |\n|---|---|---|", flush=True)
        for row in importlib.import_module(f"{__package__}.{topic}").measure():
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
