"""Reads a site file, and says on which line it is wrong and how to put it right."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from io import StringIO
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from floorwatch_common.addresses import HIDDEN
from floorwatch_common.errors import UserError
from floorwatch_common.settings import VARIABLE
from floorwatch_common.site import RepeatedId, Site

Where = tuple[str | int, ...]
MAX_FILE_MB, MAX_VALUES, MAX_DEPTH, MAX_CORNERS = 5, 200_000, 20, 1000
TOO_DEEP = f"settings nest over {MAX_DEPTH} deep, or one contains itself; remove its *alias"
SYNTAX_FIX = "indent with spaces, and put quotes round text with any of @ % * & ! { [ : in it"
FILES = ("cameras", "calibration", "files")
EXPECTED = {
    "model_type": "expected settings here, each as `name: value`",
    "list_type": "expected a list, each item starting with `- `",
    "tuple_type": "expected a corner, as [x, y]",
    "string_type": "expected text; put quotes round it",
    "bool_parsing": "expected true or false",
    "float_parsing": "expected a plain number, such as 0.5 or 30",
}


def load_site(path: str | Path) -> Site:
    try:
        with Path(path).open("rb") as opened:
            file = _SiteFile(str(path), opened.read(MAX_FILE_MB * 2**20 + 1))
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    folder = Path(path).absolute().parent
    site = Site.model_validate(_anchored(file.settings(folder), folder))
    for index, camera in enumerate(site.cameras):
        for name in ("source", "username", "password"):
            try:
                if HIDDEN not in (getattr(camera, name) or ""):  # As exported: it may be stored.
                    camera.filled_in(name)
            except UserError as unset:
                where = ("cameras", index, name)
                typed_at = where if where in file.lines else ("cameras", index, "source")
                raise file.error(typed_at, str(unset)) from None
    return site


def read_settings(name: str, content: bytes) -> dict[str, Any]:
    """A site file from elsewhere, checked without a look at this machine's files or variables."""
    return _SiteFile(name, content).settings()


def as_site_file(site: Site) -> str:
    """YAML of all that is not a default, with secrets hidden."""
    yaml, text = YAML(), StringIO()
    yaml.default_flow_style, yaml.width = None, 1000
    yaml.dump(site.model_dump(mode="json", exclude_defaults=True, exclude_none=True), text)
    return text.getvalue()


def validated(settings: dict[str, Any]) -> Site:
    """For settings that have no lines to point to."""
    try:
        return Site.model_validate_json(json.dumps(settings))
    except ValidationError as invalid:
        raise UserError(_explain(invalid, expected={})[1]) from None


@dataclass
class _SiteFile:
    """Gives every value as the text typed, so that `007` stays `007`; pydantic finds numbers."""

    path: str
    content: bytes
    lines: dict[Where, int] = field(default_factory=dict)

    def settings(self, folder: Path | None = None) -> dict[str, Any]:
        settings: dict[str, Any] = self._read()
        self._import_calibrations(settings, folder)
        try:
            site = Site.model_validate(settings)
        except ValidationError as invalid:
            raise self.error(*_explain(invalid, EXPECTED)) from None
        for where, cause in past_limits(site):
            raise self.error(where, cause)
        return settings

    def _read(self) -> Any:
        if len(self.content) > MAX_FILE_MB * 2**20:
            raise UserError(f"{self.path}: over {MAX_FILE_MB} MB, the limit for a site file")
        yaml = YAML(typ="safe", pure=True)
        yaml.max_depth = MAX_DEPTH
        try:
            root = yaml.compose(self.content)
            return {} if root is None or _is_empty(root) else self._value(root, ())
        except (MaxDepthExceededError, RecursionError):
            raise UserError(f"{self.path}: {TOO_DEEP}") from None
        except MarkedYAMLError as error:  # Its own message quotes the line, password and all.
            line = (error.problem_mark or error.context_mark).line + 1
            raise UserError(f"{self.path}, line {line}: not valid YAML; {SYNTAX_FIX}") from None
        except YAMLError:
            raise UserError(f"{self.path}: not text; save it as UTF-8") from None

    def error(self, where: Where, message: str) -> UserError:
        while where and where not in self.lines:
            where = where[:-1]
        return UserError(f"{self.path}, line {self.lines.get(where, 1)}: {message}")

    def _import_calibrations(self, settings: Any, folder: Path | None) -> None:
        """Put the numbers in each calibration's `files` in the place of their names."""
        for where in [where for where in self.lines if where[::2] + where[3:] == FILES]:
            from floorwatch_common.calibration_files import read_files  # It loads OpenCV.

            if folder is None:
                raise self.error(where, "files cannot be read from here; import them on their own")
            calibration = settings[where[0]][where[1]]["calibration"]
            names = calibration.pop("files", [])
            paths = [Path(str(name)) for name in (names if isinstance(names, list) else [names])]
            try:
                calibration.update(read_files(folder, paths) | calibration)
            except UserError as error:
                raise self.error(where, str(error)) from None

    def _value(self, node: Node, where: Where) -> Any:
        self.lines.setdefault(where, node.start_mark.line + 1)
        if len(self.lines) > MAX_VALUES:
            raise self.error(where, f"over {MAX_VALUES:,} values, counting those of each *alias")
        if not str(node.tag).startswith("tag:yaml.org") or (node.anchor and node.value == ""):
            raise self.error(where, "text that starts with ! or & needs quotes round it")
        if isinstance(node, MappingNode):
            return self._mapping(node, where)
        if isinstance(node, SequenceNode):
            return [self._value(item, (*where, index)) for index, item in enumerate(node.value)]
        return node.value

    def _mapping(self, node: MappingNode, where: Where) -> dict[str, Any]:
        settings: dict[str, Any] = {}
        first_lines: dict[str, int] = {}
        for key, value in node.value:
            name = str(key.value) if isinstance(key.value, str) else "?"
            here = (*where, name)
            self.lines[here] = key.start_mark.line + 1
            if name in first_lines:
                fix = "remove one, or start a new item with `- `"
                raise self.error(here, f"{name} is already set on line {first_lines[name]}; {fix}")
            first_lines[name] = self.lines[here]
            if name == "<<" and isinstance(value, MappingNode):
                settings = self._mapping(value, here) | settings
            elif not (_is_empty(value) and name.isidentifier()):
                settings[name] = self._value(value, here)
            elif where[-1:] == ("behaviours",):
                raise self.error(here, f"{name} is empty; write true or false after it")
            elif name == "password":
                raise self.error(here, "password is empty; one that starts with # needs quotes")
        return settings


def past_limits(site: Site) -> Iterator[tuple[Where, str]]:
    """These bind what is entered. Whatever is stored still opens."""
    for index, camera in enumerate(site.cameras):
        for name in ("zones", "masks"):
            for number, region in enumerate(getattr(camera, name)):
                if len(region.polygon) > MAX_CORNERS:
                    cause = f"polygon: over the limit of {MAX_CORNERS:,} corners"
                    yield ("cameras", index, name, number, "polygon"), cause


def _is_empty(node: Node) -> bool:
    return node.value == "" and str(node.tag).endswith(":null") and not node.anchor


def _anchored(settings: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The settings with relative paths taken from the site file's folder."""
    for camera in settings.get("cameras", []):
        source = camera["source"]
        if not ("://" in source or source.isdigit() or VARIABLE.match(source)):
            camera["source"] = str(folder / Path(source).expanduser())
    if student := settings.get("teaching", {}).get("student"):
        settings["teaching"]["student"] = folder / Path(student).expanduser()
    for detector in filter(None, [settings.get("detector"), *settings.get("object_detectors", [])]):
        detector["path"] = folder / Path(detector["path"]).expanduser()
    if displacement := settings.get("displacement"):
        settings["displacement"] = folder / Path(displacement).expanduser()
    return settings


def _explain(invalid: ValidationError, expected: dict[str, str]) -> tuple[Where, str]:
    # A misspelt setting is also a missing one; the spelling is the cause.
    error = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
    where, cause = error["loc"], error.get("ctx", {}).get("error")
    name = next((step for step in reversed(where) if isinstance(step, str)), "the site")
    if isinstance(cause, RepeatedId):
        return (*where, cause.index, "id"), str(cause)
    if error["type"] == "extra_forbidden":
        return where, _unknown(name, known=list(_model_at(where[:-1]).model_fields))
    if error["type"] == "missing" and where[-1] == name:
        return where, f"{name} is missing; add `{name}: ...`"
    if error["type"] in ("missing", "too_long") and "polygon" in where:
        return where, f"{name}: {EXPECTED['tuple_type']}"
    return where, f"{name}: {cause or expected.get(error['type'], error['msg'])}"


def _unknown(name: str, known: list[str]) -> str:
    nearest = get_close_matches(name.lower(), known, n=1, cutoff=0.55)
    fix = f"did you mean {nearest[0]}?" if nearest else f"use one of {', '.join(known)}"
    # Anything but a word may be a password, typed with no space after its colon.
    return f"unknown setting {name}; {fix}" if name.isidentifier() else f"unknown setting; {fix}"


def _model_at(where: Where) -> type[BaseModel]:
    model: Any = Site
    for name in (step for step in where if isinstance(step, str)):
        annotation = model.model_fields[name].annotation
        model = (get_args(annotation) or [annotation])[0]
    found: type[BaseModel] = model
    return found
