"""Sets that keep the order of insertion.

A native set's order follows the hashes of strings and the addresses of objects, which differ from one
sandbox to the next. A match that iterated one could not be replayed on another machine.
"""

from collections.abc import ItemsView, Iterable, Iterator, KeysView, MutableSet, Set
from itertools import chain, filterfalse
from typing import Any, Self


class _Ordered(Set[Any]):
    """What `set` and `frozenset` share. The operators that `Set` supplies already keep order."""

    __slots__ = ("__weakref__", "_members")
    _members: dict[Any, None]

    def __contains__(self, item: object) -> bool:
        return _key(item) in self._members

    def __iter__(self) -> Iterator[Any]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def __repr__(self) -> str:
        members = f"{{{', '.join(map(repr, self))}}}" if self else ""
        return members if members and type(self) is OrderedSet else f"{type(self).__name__}({members})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (list(self),), getattr(self, "__dict__", None)

    @classmethod
    def _from_iterable(cls, items: Iterable[Any]) -> Any:
        return OrderedSet(items) if issubclass(cls, OrderedSet) else OrderedFrozenSet(items)

    def copy(self) -> Any:
        return self._from_iterable(self._members)

    def union(self, *others: Iterable[Any]) -> Any:
        return self._from_iterable(chain(self, *others))

    def intersection(self, *others: Iterable[Any]) -> Any:
        return self._from_iterable(filter(set(self).intersection(*others).__contains__, self))

    def difference(self, *others: Iterable[Any]) -> Any:
        return self._from_iterable(filterfalse(set(chain(*others)).__contains__, self))

    def symmetric_difference(self, other: Iterable[Any]) -> Any:
        return self ^ OrderedSet(other)

    def issubset(self, other: Iterable[Any]) -> bool:
        return set(self).issubset(other)

    def issuperset(self, other: Iterable[Any]) -> bool:
        return all(map(self._members.__contains__, other))


class OrderedFrozenSet(_Ordered):
    __slots__ = ()

    def __new__(cls, items: Iterable[Any] = (), /) -> Self:
        self = super().__new__(cls)
        self._members = dict.fromkeys(items)
        return self

    def __hash__(self) -> int:
        return hash(frozenset(self._members))


class OrderedSet(_Ordered, MutableSet[Any]):
    __slots__ = ()

    def __new__(cls, *_args: Any, **_keywords: Any) -> Self:
        # A subclass of the native set works even if it never calls `super().__init__`.
        self = super().__new__(cls)
        self._members = {}
        return self

    def __init__(self, items: Iterable[Any] = (), /) -> None:
        self._members = dict.fromkeys(items)

    def add(self, item: Any) -> None:
        self._members[item] = None

    def discard(self, item: Any) -> None:
        self._members.pop(_key(item), None)

    def pop(self) -> Any:
        if not self._members:
            raise KeyError("pop from an empty set")
        return self._members.popitem()[0]

    def clear(self) -> None:
        self._members.clear()

    def update(self, *others: Iterable[Any]) -> None:
        self._members.update(dict.fromkeys(chain(*others)))

    def intersection_update(self, *others: Iterable[Any]) -> None:
        self._members = self.intersection(*others)._members

    def difference_update(self, *others: Iterable[Any]) -> None:
        self._members = self.difference(*others)._members

    def symmetric_difference_update(self, other: Iterable[Any]) -> None:
        self._members = self.symmetric_difference(other)._members


OrderedSet.__name__ = OrderedSet.__qualname__ = "set"
OrderedFrozenSet.__name__ = OrderedFrozenSet.__qualname__ = "frozenset"


def _key(item: object) -> object:
    # As with native sets, a set may be looked for among frozen ones.
    return OrderedFrozenSet(item) if type(item) is OrderedSet else item


class _View(Set[Any]):
    """A mapping's keys or items, whose own `-`, `&`, `|` and `^` would make native sets."""

    __slots__ = ("_view",)

    def __init__(self, view: KeysView[Any] | ItemsView[Any, Any]) -> None:
        self._view = view

    def __contains__(self, item: object) -> bool:
        return item in self._view

    def __iter__(self) -> Iterator[Any]:
        return iter(self._view)

    def __reversed__(self) -> Iterator[Any]:
        return iter(list(self._view)[::-1])

    def __len__(self) -> int:
        return len(self._view)

    def __repr__(self) -> str:
        return repr(self._view)

    @classmethod
    def _from_iterable(cls, items: Iterable[Any]) -> Any:
        return OrderedSet(items)


def ordered_view(value: object) -> object:
    return _View(value) if isinstance(value, (KeysView, ItemsView)) else value
