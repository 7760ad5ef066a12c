"""Settings as JSON. An item of a list is known by its id or name, so a path outlasts reordering."""

from collections.abc import Iterator, Mapping
from typing import Any

Json = dict[str, Any]
Path = tuple[str, ...]
_ABSENT = object()


def leaves(tree: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if (children := _children(tree)) is None:
        yield path, tree
        return
    for key, child in children.items():
        yield from leaves(child, (*path, key))


def with_leaves(tree: Any, values: Mapping[Path, Any], path: Path = ()) -> Any:
    """A copy with these values at those of their paths that it has."""
    if (children := _children(tree)) is None:
        return values.get(path, tree)
    changed = {key: with_leaves(child, values, (*path, key)) for key, child in children.items()}
    return _like(tree, changed)


def merged(base: Any, theirs: Any, ours: Any) -> Any:
    """`ours`, with whatever `theirs` has changed since `base`."""
    if theirs == base:
        return ours
    was, their, our = _children(base) or {}, _children(theirs), _children(ours)
    if ours == base or their is None or our is None:
        return theirs
    children = {
        key: merged(was.get(key, _ABSENT), their.get(key, _ABSENT), our.get(key, _ABSENT))
        for key in our | their
    }
    return _like(theirs, {key: child for key, child in children.items() if child is not _ABSENT})


def _children(tree: Any) -> Json | None:
    if isinstance(tree, dict):
        return tree
    if not isinstance(tree, list) or not all(isinstance(item, dict) for item in tree):
        return None
    named = {str(item.get("id") or item.get("name") or ""): item for item in tree}
    return named if len(named) == len(tree) and "" not in named else None


def _like(tree: Any, children: Json) -> Any:
    return children if isinstance(tree, dict) else list(children.values())
