"""Networks on which a Bayesian agent defies unanimous neighbours. docs/herding.md explains both."""
