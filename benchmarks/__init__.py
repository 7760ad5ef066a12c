"""Measurements of floorwatch beside its peers. Start one with `benchmarks/run NAME`."""

import os
from pathlib import Path

CORPUS = Path(os.environ.get("FLOORWATCH_CORPUS", Path(__file__).parents[2] / "shared" / "corpus"))
