import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    folder = Path(__file__).parents[2] / "shared" / "corpus"
    folder = Path(os.environ.get("FLOORWATCH_CORPUS", folder))
    if not folder.is_dir():
        pytest.skip("no labelled footage: set FLOORWATCH_CORPUS to its folder")
    return folder


@pytest.fixture(autouse=True)
def data_dir(tmp_path, monkeypatch):
    """No test touches the state of a real site."""
    monkeypatch.setenv("FLOORWATCH_DATA_DIR", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"nothing may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def exact_floats():
    """Training rounds tiny numbers to zero for its whole thread, which Hypothesis refuses."""
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)
