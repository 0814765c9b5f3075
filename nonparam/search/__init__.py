"""The compiled core: neighbour search and kernel sums."""

from nonparam.search.nearest_rows import nearest

__all__ = ["nearest"]
