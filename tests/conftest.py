"""Fixtures that several test files share."""

import pytest


@pytest.fixture
def little_work(monkeypatch):
    """The engine refuses within a fraction of a second."""
    monkeypatch.setattr("bayeslearn.exact.workspace.most_work_for", lambda memory: 10**7)
