"""Tells the branches of a union apart by what they hold, since their positions move."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

from tooldexd.analysis.bounds import Budget
from tooldexd.analysis.schema.keywords import COMBINERS
from tooldexd.analysis.schema.shapes import Expansion, Schemas, Shape

SET_MEMBERS_PER_STEP = 16


@dataclass(frozen=True, slots=True)
class BranchTraits:
    shape: Shape
    names: frozenset[str]
    required: frozenset[str]
    # The properties that allow listed values only, such as `"kind": {"const": "page"}`.
    tags: dict[str, frozenset[str]]
    # Its own keywords, in canonical form.
    spelling: frozenset[str]

    @classmethod
    def of(
        cls, shape: Shape, expand: Callable[[Schemas], Expansion], text: Callable[[object], str]
    ) -> "BranchTraits":
        names = shape.names if shape.type == "object" else {}
        tags = {}
        for name in names:
            members = expand(shape.member(name)).shapes
            if members and all(member.values for member in members):
                tags[name] = frozenset(key for member in members for key in member.values or ())
        spelling = frozenset(text(part) for part in shape.parts if not part.keys() & COMBINERS)
        required = shape.required if shape.type == "object" else set()
        return cls(shape, frozenset(names), frozenset(required), tags, spelling)

    @property
    def size(self) -> int:
        values = len(self.shape.values or ()) + sum(map(len, self.tags.values()))
        return len(self.names) + len(self.required) + values

    def similarity(self, other: "BranchTraits") -> float:
        """Score how alike two branches are.

        It is below zero if they are clearly not counterparts.
        """
        if self._clashes(other) or (self.names and other.names and not self.names & other.names):
            return -1
        shared = len(self.names & other.names) / (len(self.names | other.names) or 1)
        return shared + (self.spelling == other.spelling) + (self.shape.type == other.shape.type)

    def overlaps(self, other: "BranchTraits") -> bool:
        """Return whether a value made of one branch's declared properties might match the other."""
        ours, theirs = self.shape.values, other.shape.values
        if ours is not None and theirs is not None:
            return not ours.keys().isdisjoint(theirs)
        if self._clashes(other) & (self.required | other.required):
            return False
        return other.required <= self.names | self.required or (
            self.required <= other.names | other.required
        )

    def _clashes(self, other: "BranchTraits") -> set[str]:
        shared = self.tags.keys() & other.tags.keys()
        return {name for name in shared if self.tags[name].isdisjoint(other.tags[name])}


def count_overlaps(
    shapes: list[Shape], traits: Callable[[Shape], BranchTraits], budget: Budget
) -> int:
    """Count the pairs of `oneOf` branches that might match the same value."""
    branches = [traits(shape) for shape in shapes if shape.choices]
    keys = [key for branch in branches for key in branch.shape.values or ()]
    # The usual long union is one of distinct constants, which needs no look at every pair.
    if all(branch.shape.values for branch in branches) and len(keys) == len(set(keys)):
        return 0
    budget.spend(pairing_steps(branches, branches))
    return sum(
        a.shape.family == b.shape.family and _exclusive(a.shape, b.shape) and a.overlaps(b)
        for a, b in combinations(branches, 2)
    )


def pairing_steps(ours: list[BranchTraits], theirs: list[BranchTraits]) -> int:
    """Return the work of comparing each branch of one list with each of another."""
    our_size, their_size = (sum(each.size for each in side) for side in (ours, theirs))
    in_sets = our_size * len(theirs) + their_size * len(ours)
    return len(ours) * len(theirs) + in_sets // SET_MEMBERS_PER_STEP


def _exclusive(a: Shape, b: Shape) -> bool:
    taken = dict(a.choices)
    return any(taken.get(union, index) != index for union, index in b.choices)
