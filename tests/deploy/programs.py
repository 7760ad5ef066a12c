"""The tools that check deployment files."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.cli.commands import PATIENCE_S

ROOT = Path(__file__).parents[2]


def found(program):
    return shutil.which(program) or pytest.skip(f"{program} must be on PATH: see .ci/run")


def attempt(program, *arguments, cwd=ROOT, **how):
    command = [found(program), *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, capture_output=True, text=True, timeout=PATIENCE_S, **how
    )


def output_of(program, *arguments, **how):
    run = attempt(program, *arguments, **how)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout
