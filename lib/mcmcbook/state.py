"""A state is a number, an array, or a dict or tuple of them. Samplers and checks see it as one flat vector."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np

from mcmcbook.arguments import Array, numeric_array, real_array


@dataclass(frozen=True)
class Part:
    """One number or array of a state, and its place in the flat vector. If it is `whole`, it holds integers.

    A part that was read from names has the `labels` that they give to each of its axes.
    """

    key: str
    shape: tuple[int, ...]
    place: slice
    whole: bool = False
    labels: tuple[tuple[str, ...], ...] = field(default=(), compare=False)

    def take(self, vector: Array) -> Any:
        """This part of a flat vector: a Python number, or an array that may share the vector's memory."""
        values = vector[self.place]
        if self.whole and not (values % 1).any():  # a part that began as 0 may since have become 0.3
            values = values.astype(int)
        return values.reshape(self.shape) if self.shape else values.item()


@dataclass(frozen=True)
class Layout:
    """The form of a state. Its `kind` is dict, list, the class of a tuple, or None for a lone number or array.

    Examples
    --------
    >>> layout = Layout.of({"mu": 0.0, "b": np.zeros(2)})
    >>> layout.names
    ('mu', 'b[0]', 'b[1]')
    >>> layout.unflatten(layout.flatten({"b": [2, 3], "mu": 1}))
    {'mu': 1.0, 'b': array([2., 3.])}
    """

    kind: Any
    parts: tuple[Part, ...]

    @classmethod
    def of(cls, state: Any, name: str = "start", *, integers: bool = False) -> Self:
        """The layout of this state. Every part is read as floats, unless `integers` keeps those that are so."""
        kind: Any = None
        items = {"x": state}
        if isinstance(state, Mapping):
            kind, items = dict, dict(state)
        elif isinstance(state, tuple | list):
            keys = getattr(state, "_fields", [f"x[{i}]" for i in range(len(state))])
            kind, items = type(state), dict(zip(keys, state, strict=True))
        parts, size = [], 0
        for key, value in items.items():
            if not isinstance(key, str):
                raise TypeError(f"The keys of {name} must be names, such as 'mu', but one is {key!r}.")
            array = numeric_array(f"{key} in {name}" if kind else name, value)
            parts.append(Part(key, array.shape, slice(size, size + array.size), integers and array.dtype.kind != "f"))
            size += array.size
        if not size:
            raise ValueError(f"{name} must hold at least one number, but it is {state!r:.80}.")
        return cls(kind, tuple(parts))

    @classmethod
    def named(cls, names: Sequence[str]) -> Self:
        """The dict whose numbers have these names. Neighbours such as b[0], b[1] that fill an array are one part."""
        groups = dict[str, dict[int, tuple[str, ...]]]()
        for i, name in enumerate(names):
            element = re.fullmatch(r"(.+)\[([^][]+)\]", name)
            key, labels = (element[1], tuple(re.split(", *", element[2]))) if element else (name, ())
            groups.setdefault(key, {})[i] = labels
        parts = []
        for key, group in groups.items():
            axes = tuple(tuple(dict.fromkeys(axis)) for axis in zip(*group.values(), strict=False))
            shape, place = tuple(map(len, axes)), slice(min(group), max(group) + 1)
            full = math.prod(shape) == place.stop - place.start and list(product(*axes)) == list(group.values())
            if full and all(map(_in_order, axes)):
                parts.append(Part(key, shape, place, labels=axes))
            else:
                parts += [Part(names[i], (), slice(i, i + 1)) for i in group]
        return cls(dict, tuple(sorted(parts, key=lambda part: part.place.start)))

    @cached_property
    def size(self) -> int:
        """How many numbers a state holds."""
        return int(self.parts[-1].place.stop)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """A name for each of those numbers, such as mu, b[0] or m[0, 1]."""
        return tuple(f"{part.key}{list(index) or ''}" for part in self.parts for index in np.ndindex(part.shape))

    def flatten(self, state: Any, name: str = "the state") -> Array:
        """A state of this form, as a new 1-D array of floats. `name` says what it is, if it has another form."""
        vector = np.empty(self.size)
        for part, value in zip(self.parts, self._values(state, name), strict=True):
            if isinstance(value, float) and not part.shape:
                vector[part.place.start] = value
                continue
            where = f"{part.key} in {name}" if self.kind else name
            array = value if type(value) is np.ndarray and value.dtype == float else real_array(where, value)
            if array.shape != part.shape and not array.size == math.prod(part.shape) == 1:
                raise ValueError(f"{where} must have shape {part.shape}, but its shape is {array.shape}.")
            vector[part.place] = array.ravel()
        return vector

    def unflatten(self, vector: Any) -> Any:
        """A new state of this form, which holds these numbers."""
        vector = np.array(vector, dtype=float, ndmin=1)
        if self.kind is dict:
            return {part.key: part.take(vector) for part in self.parts}
        values = [part.take(vector) for part in self.parts]
        return values[0] if self.kind is None else getattr(self.kind, "_make", self.kind)(values)

    def _values(self, state: Any, name: str) -> Any:
        if self.kind is None:
            return [state]
        keys = [part.key for part in self.parts]
        if self.kind is dict:
            if isinstance(state, Mapping) and state.keys() == set(keys):
                return [state[key] for key in keys]
            raise TypeError(f"{name} must be a dict with the keys {keys}, but it is {state!r:.80}.")
        if isinstance(state, tuple | list | np.ndarray) and len(state) == len(keys):
            return state
        raise TypeError(f"{name} must be a tuple of {len(keys)} parts, but it is {state!r:.80}.")


def parts_by_name(names: Sequence[str]) -> dict[str, Part]:
    """The place of each name, and of each array that the names make up."""
    numbers = (Part(name, (), slice(i, i + 1)) for i, name in enumerate(names))
    return {part.key: part for part in (*Layout.named(names).parts, *numbers)}


def _in_order(labels: Sequence[str]) -> bool:
    """Whether the labels that are numbers rise. Sorted as text, b[10] comes before b[2]."""
    numbers = [int(label) for label in labels if label.isdecimal()]
    return numbers == sorted(numbers)
