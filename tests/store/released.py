"""released.zip: a data folder that floorwatch 0.1.0 wrote, and what its API then answered.

Its key, token and passwords were made for it and open nothing else.
"""

import json
from pathlib import Path
from zipfile import ZipFile


def unpack(folder):
    """Makes `folder`/data. Gives `now_s`, a `viewer_token` and the `answers` by path."""
    with ZipFile(Path(__file__).with_name("released.zip")) as zipped:
        zipped.extractall(folder)
    return json.loads((folder / "expected.json").read_text())


def as_far_as(old, new):
    """The new answer, without the fields that have been added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], new[key]) for key in old.keys() & new.keys()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


def assert_same_answers(api, answers):
    for path, old in answers.items():
        new = api.get(path).raise_for_status().json()
        if path == "/site":  # New defaults make a new version.
            old, new = old["site"], new["site"]
        assert as_far_as(old, new) == old, path
