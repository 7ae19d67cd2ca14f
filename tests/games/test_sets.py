"""The ordered sets against the native ones."""

import copy
import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games.runner.sets import OrderedFrozenSet, OrderedSet, ordered_view

members = st.lists(st.integers(0, 6) | st.sampled_from("abc"), max_size=6)
KINDS = {set: OrderedSet, frozenset: OrderedFrozenSet}
ALGEBRA = ("or_", "and_", "sub", "xor", "ior", "iand", "isub", "ixor")
OPERATORS = [getattr(operator, name) for name in (*ALGEBRA, "eq", "ne", "lt", "le", "gt", "ge")]


def outcome(call, *arguments):
    try:
        result = call(*arguments)
    except (KeyError, TypeError) as error:
        return type(error)
    return (type(result).__name__, set(result)) if hasattr(result, "union") else result


@pytest.mark.parametrize("native", KINDS)
@given(mine=members, theirs=members, more=members)
def test_every_method_agrees(native, mine, theirs, more):
    for name in (name for name in dir(native) if not name.startswith("_") and name != "pop"):
        takes_a_member = name in ("add", "discard", "remove")
        for arguments in [[one] for one in theirs] if takes_a_member else [[], [theirs], [theirs, more]]:
            expected, actual = native(mine), KINDS[native](mine)
            result = outcome(getattr(actual, name), *arguments)
            assert result == outcome(getattr(expected, name), *arguments), name
            assert set(actual) == expected


@given(st.sampled_from(list(KINDS)), st.sampled_from(list(KINDS)), members, members)
def test_every_operator_agrees(left, right, mine, theirs):
    for apply in OPERATORS:
        expected = outcome(apply, left(mine), right(theirs))
        assert outcome(apply, KINDS[left](mine), KINDS[right](theirs)) == expected


@given(members, members)
def test_operators_on_a_view_agree_and_make_ordered_sets(keys, others):
    view = dict.fromkeys(keys).keys()
    for apply in OPERATORS:
        assert outcome(apply, ordered_view(view), OrderedSet(others)) == outcome(apply, view, set(others))
    assert list(ordered_view(view) - others) == [key for key in view if key not in others]
    assert list(others | ordered_view(view)) == list(view) + list(OrderedSet(others) - view)


def test_members_stay_in_the_order_of_insertion():
    letters = OrderedSet("dbca")
    letters.add("b")
    letters.update("ze")
    assert letters.pop() == "e"
    assert repr(letters - OrderedSet("c")) == "{'d', 'b', 'a', 'z'}"
    with pytest.raises(KeyError):
        OrderedSet().pop()


def test_only_frozen_sets_are_hashable_but_either_can_be_looked_for():
    pairs = OrderedSet([OrderedFrozenSet("ab"), OrderedFrozenSet("ba")])
    assert repr(pairs) == "{frozenset({'a', 'b'})}"
    assert OrderedSet("ab") in pairs
    with pytest.raises(TypeError):
        pairs.add(OrderedSet())


def test_a_subclass_keeps_its_attributes_when_copied():
    class Hand(OrderedSet):
        owner = None

    hand = Hand("ab")
    hand.owner = "ann"
    twin = copy.deepcopy(hand)
    assert (repr(twin), twin.owner) == ("Hand({'a', 'b'})", "ann")
