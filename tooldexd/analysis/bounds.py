"""Bounds the work of judging. It counts size and steps, so a verdict is the same everywhere."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from tooldexd.analysis.values import compact
from tooldexd.model.surface import LISTED_SUBJECTS, Definition, Surface, tool_name

# In characters of JSON. The largest real tool and listing in the corpus have 6,000 and 120,000.
MAX_DEFINITION_SIZE = 500_000
MAX_JUDGED_SIZE = 2_000_000
MAX_NAME_LENGTH = 128
# Steps allowed for all the schemas of a diff, on top of one for each of their characters.
BASE_STEPS = 150_000
# Going over this many characters of JSON takes about as long as a step.
CHARACTERS_PER_STEP = 32


class TooComplexError(Exception):
    """Signals that going on would take more work than any realistic schema needs."""


@dataclass(slots=True)
class Budget:
    """Counts the steps of work left.

    A few lines of schema can multiply out to billions of shapes.
    """

    steps: int = BASE_STEPS

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            self.steps = 0
            raise TooComplexError

    def spend_on(self, text: str) -> None:
        self.spend(len(text) // CHARACTERS_PER_STEP)


def within_bounds(items: Sequence[Sequence[Definition]]) -> list[bool]:
    """Say for each item, which is one definition or two versions of it, whether it is judged.

    The smallest go first, so that padding costs the padded definitions their verdicts.
    """
    sizes = [[len(compact(each)) for each in item] for item in items]
    chosen, left = [False] * len(items), MAX_JUDGED_SIZE
    for index in sorted(range(len(items)), key=lambda index: sum(sizes[index])):
        if max(sizes[index]) <= MAX_DEFINITION_SIZE and sum(sizes[index]) <= left:
            chosen[index] = True
            left -= sum(sizes[index])
    return chosen


def bounded_surface(surface: Surface, kept: Set[int] = frozenset()) -> Surface:
    """Cut each definition past the bounds down to its name, unless its id is among `kept`.

    A text is judged by what its server already has. Knowing less of that only makes more seem new.
    """
    every = [{"instructions": surface.instructions}, *(each for _, each in surface.definitions)]
    chosen = iter(within_bounds([[each] for each in every]))
    instructions = surface.instructions if next(chosen) else None
    lists = {
        subject: tuple(
            each
            if next(chosen) or id(each) in kept
            else {"name": tool_name(each)[:MAX_NAME_LENGTH]}
            for each in surface.listed(subject)
        )
        for subject in LISTED_SUBJECTS
    }
    return Surface(instructions=instructions).with_lists(lists)
