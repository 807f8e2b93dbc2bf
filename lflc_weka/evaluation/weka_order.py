"""The orders that Java's random numbers and Weka's sort produce, so that splits and ties come out as theirs do."""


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
        draw = self._bits(31)
        while draw - draw % bound + bound > 2**31:
            draw = self._bits(31)
        return draw % bound

    def fraction(self) -> float:
        return ((self._bits(26) << 27) + self._bits(27)) / 2**53

    def shuffled[Item](self, items: list[Item]) -> list[Item]:
        """As ``Instances.randomize``."""
        items = list(items)
        for i in range(len(items) - 1, 0, -1):
            j = self.below(i + 1)
            items[i], items[j] = items[j], items[i]
        return items


def weka_argsort(values: list[float]) -> list[int]:
    """A median-of-three quicksort, which leaves ties as Weka's ``Utils.sort`` does."""
    order = list(range(len(values)))
    unsorted = [(0, len(values) - 1)]
    while unsorted:
        low, high = unsorted.pop()
        if high <= low:
            continue
        middle = (low + high) // 2
        for i, j in ((low, middle), (low, high), (middle, high)):
            if values[order[i]] > values[order[j]]:
                _swap(order, i, j)
        if high - low >= 3:
            _swap(order, middle, high - 1)
            pivot_place = _partition(values, order, low, high - 1)
            unsorted += [(low, pivot_place - 1), (pivot_place + 1, high)]
    return order


def _partition(values: list[float], order: list[int], low: int, last: int) -> int:
    """Part ``order`` around the pivot, which is at ``last``, and return where that ends up."""
    pivot = values[order[last]]
    left = low + 1
    right = last - 1
    while True:
        while values[order[left]] < pivot:
            left += 1
        while values[order[right]] > pivot:
            right -= 1
        if left >= right:
            _swap(order, left, last)
            return left
        _swap(order, left, right)
        left += 1
        right -= 1


def _swap(order: list[int], i: int, j: int) -> None:
    order[i], order[j] = order[j], order[i]
