"""Finds what is near a place at a cost that does not grow with the site."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import product
from typing import Generic, TypeVar

Item = TypeVar("Item", bound=Hashable)
Cell = tuple[int, int]
AROUND = list(product((-1, 0, 1), repeat=2))


class Grid(Generic[Item]):
    def __init__(self, cell_m: float) -> None:
        self._cell_m = cell_m
        self._cells: dict[Item, Cell] = {}
        self._items: dict[Cell, list[Item]] = {}

    def __iter__(self) -> Iterator[Item]:
        return iter(self._cells)

    def __contains__(self, item: Item) -> bool:
        return item in self._cells

    def put(self, item: Item, x_m: float, y_m: float) -> None:
        cell = self._cell(x_m, y_m)
        if self._cells.get(item) != cell:
            if item in self._cells:
                self.remove(item)
            self._cells[item] = cell
            self._items.setdefault(cell, []).append(item)

    def remove(self, item: Item) -> None:
        cell = self._cells.pop(item)
        self._items[cell].remove(item)
        if not self._items[cell]:
            del self._items[cell]

    def near(self, places_m: Iterable[Sequence[float]]) -> list[Item]:
        """All within a cell's width of any of the places, and some that are further."""
        middles = {self._cell(*place) for place in places_m}
        cells = {(x + right, y + up) for x, y in middles for right, up in AROUND}
        return [item for cell in cells for item in self._items.get(cell, ())]

    def _cell(self, x_m: float, y_m: float) -> Cell:
        return int(x_m // self._cell_m), int(y_m // self._cell_m)
