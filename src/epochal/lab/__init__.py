"""Epochal as one of Lastro's engines. This is the only part of Epochal that imports Lastro."""

from pathlib import Path

from epochal.lab.engine import EpochalEngine

__all__ = ["EpochalEngine", "demo_scenario"]


def demo_scenario() -> Path:
    return Path(__file__).with_name("thirty-against-thirty.json")
