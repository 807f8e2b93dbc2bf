"""The orders that Java's random numbers and Weka's sort produce, so that splits and ties come out as theirs do."""

from typing import TypeVar

Item = TypeVar("Item")


class JavaRandom:
    """The generator that the documentation of java.util.Random specifies."""

    def __init__(self, seed: int) -> None:
        self.state = seed ^ 0x5DEECE66D

    def _bits(self, count: int) -> int:
        self.state = (self.state * 0x5DEECE66D + 11) % 2**48
        return self.state >> (48 - count)

    def below(self, bound: int) -> int:
        if bound.bit_count() == 1:
            return bound * self._bits(31) >> 31
        while (draw := self._bits(31)) - draw % bound + bound > 2**31:
            pass
        return draw % bound

    def fraction(self) -> float:
        return ((self._bits(26) << 27) + self._bits(27)) / 2**53

    def shuffled(self, items: list[Item]) -> list[Item]:
        """As ``Instances.randomize``."""
        items = list(items)
        for i in range(len(items) - 1, 0, -1):
            j = self.below(i + 1)
            items[i], items[j] = items[j], items[i]
        return items


def weka_argsort(values: list[float]) -> list[int]:
    """A median-of-three quicksort, which leaves ties as Weka's ``Utils.sort`` does."""
    order, ranges = list(range(len(values))), [(0, len(values) - 1)]

    def swap(i: int, j: int) -> None:
        order[i], order[j] = order[j], order[i]

    while ranges:
        low, high = ranges.pop()
        if high <= low:
            continue
        middle = (low + high) // 2
        for i, j in ((low, middle), (low, high), (middle, high)):
            if values[order[i]] > values[order[j]]:
                swap(i, j)
        if high - low < 3:
            continue
        swap(middle, high - 1)
        pivot, left, right = values[order[high - 1]], low + 1, high - 2
        while True:
            while values[order[left]] < pivot:
                left += 1
            while values[order[right]] > pivot:
                right -= 1
            if left >= right:
                break
            swap(left, right)
            left, right = left + 1, right - 1
        swap(left, high - 1)
        ranges += [(low, left - 1), (left + 1, high)]
    return order
