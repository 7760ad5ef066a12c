import math
import random
import re
import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

from floorwatch_alerts.sites.edits import edited
from floorwatch_common.errors import UserError
from floorwatch_common.site import Site
from floorwatch_common.site_file import read_settings, validated

DOCS = Path(__file__).parents[2] / "docs"
SCRAPS = [b"&a ", b"*a", b"<<: ", b"- ", b": ", b"[", b"]", b"{", b"}", b"\t", b"\n", b"\n  ", b"'"]
SCRAPS += [b'"', b"!!binary ", b"? ", b"|", b"---\n", b"%YAML 9.9\n---\n", b"\x00", b"\xff", b"${"]
SCRAPS += [b"1e999", b"nan", b"-1", b"9" * 5000, b"null", b"[]", b"{}", b'"\\ud800"', b"../", b"@"]


def masked(corners):
    turns = [2 * math.pi * corner / corners for corner in range(corners)]
    polygon = [[0.5 + math.cos(turn) / 3, 0.5 + math.sin(turn) / 3] for turn in turns]
    return {"cameras": [{"id": "hall", "source": "0", "masks": [{"polygon": polygon}]}]}


def test_a_polygon_of_over_a_thousand_corners_is_refused_in_a_file_and_through_the_api():
    assert len(edited(Site(), masked(1000)).cameras[0].masks[0].polygon) == 1000
    with pytest.raises(UserError, match="polygon: over the limit of 1,000 corners"):
        edited(Site(), masked(1001))
    with pytest.raises(UserError, match="line 1: polygon: over the limit of 1,000 corners"):
        read_settings("site.yaml", repr(masked(1001)).encode())


def test_a_stored_site_opens_whatever_its_size():
    stored = validated(masked(1001))
    assert Site.from_document(stored.document(1)) == stored


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name: " + "[" * 21 + "]" * 21, "nest over 20 deep"),
        ("name: " + "[" * 100_000, "nest over 20 deep"),
        ("cameras: &all [*all]", "contains itself"),
        ("# " + "x" * 5 * 2**20, "over 5 MB"),
    ],
    ids=["deep", "very deep", "a loop", "large"],
)
def test_a_file_past_a_limit_is_refused_with_that_limit(text, cause):
    with pytest.raises(UserError, match=cause):
        read_settings("site.yaml", text.encode())


def mutant(seed):
    """An example from the manual, after a few slips."""
    chance = random.Random(seed)
    manual = b"".join(page.read_bytes() for page in sorted(DOCS.glob("*.md")))
    text = chance.choice(re.findall(rb"```yaml\n(.*?)```", manual, re.DOTALL))
    for _ in range(chance.randint(1, 3)):
        word = chance.choice([*re.finditer(rb"[^\s,\[\]]+|\n|\Z", text)])
        start, end = chance.choice([word.span(), (word.start(), word.start())])
        elsewhere = chance.choice(text.splitlines(keepends=True) or [b""])
        text = text[:start] + chance.choice([*SCRAPS, b"", elsewhere]) + text[end:]
    return text


def outcome(seed):
    try:
        read_settings("site.yaml", mutant(seed))
    except UserError as error:
        return "refused" if str(error).startswith("site.yaml") else f"{seed}: {error}"
    except Exception as error:
        return f"{seed}: {error!r}"
    return "read"


def cap_memory_and_time():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def test_500_mutated_files_are_each_read_or_refused_by_name():
    with ProcessPoolExecutor(1, get_context("spawn"), cap_memory_and_time) as capped:
        assert set(capped.map(outcome, range(500), chunksize=500)) == {"read", "refused"}
