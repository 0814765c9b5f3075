"""The weighted least-squares polynomial that loess fits around one query."""

import numpy as np

from nonparam.learners.entries import read_list
from nonparam.learners.neighbour_lists import ENOUGH
from nonparam.search.compiled import compiled, inlined
from nonparam.search.intrinsics import filled, load, store
from nonparam.search.lanes import WIDTH, multiply_add
from nonparam.search.lanes import total as lane_total

CHUNK = 8 * WIDTH  # neighbours that enter the equations at a time

_DEPENDENT = 1e-10  # a term with less of its square left is a combination of earlier ones
_FARTHEST = 30.0  # in standard deviations of the neighbours' terms


@compiled
def term_count(degree: int, n_features: int, n_points: int) -> int:
    """The terms of the polynomial of `degree`, or of a lower one if so few points cannot fix it."""
    line, parabola = 1 + n_features, (1 + n_features) * (2 + n_features) // 2
    if degree == 2 and n_points >= parabola:
        return parabola
    return line if n_points >= line else 1


@inlined
def _set_offsets(
    point: np.ndarray, centre: np.ndarray, radius: float, terms: np.ndarray, column: int
) -> None:
    for j in range(len(point) if len(terms) > 1 else 0):
        terms[1 + j, column] = (point[j] - centre[j]) / radius


@inlined
def _expand(terms: np.ndarray, d: int, size: int) -> None:
    """The rows of `terms` are 1, the d offsets and their products. Fill in all but the offsets."""
    for at in range(0, size, WIDTH):
        store(terms, at, filled(1.0))
        row = 1 + d
        for i in range(1, 1 + d if len(terms) > row else 0):
            for j in range(1, i + 1):
                product = load(terms, i * CHUNK + at) * load(terms, j * CHUNK + at)
                store(terms, row * CHUNK + at, product)
                row += 1


@inlined
def _dot(a: np.ndarray, b: np.ndarray, size: int) -> float:
    lanes = filled(0.0)
    for at in range(0, size, WIDTH):
        lanes = multiply_add(load(a, at), load(b, at), lanes)
    return lane_total(lanes)


@inlined
def _add_chunk(terms: np.ndarray, factors: np.ndarray, size: int, work: np.ndarray) -> None:
    """Add `size` neighbours to the normal equations. `factors` has their weights and responses."""
    count = len(terms)
    for a in range(count):
        work[count, a] += _dot(terms[a], factors[1], size)
        for at in range(0, size, WIDTH):
            store(factors[2], at, load(terms[a], at) * load(factors[0], at))
        for b in range(a + 1):
            work[a, b] += _dot(factors[2], terms[b], size)


@inlined
def _solve(work: np.ndarray, count: int) -> float:
    """Evaluate the fit at the query, by Cholesky's method. Dependent terms are skipped.

    The first `count` rows of `work` hold the lower triangle of the normal equations, the next
    their right side, and the next the query's terms. All pass through the same elimination.
    """
    mean, rise, remoteness, mass = work[count, 0] / work[0, 0], 0.0, 0.0, work[0, 0]
    for j in range(count):
        square = work[j, j]
        for i in range(j, count + 2):
            value = work[i, j]
            for earlier in range(j):
                value -= work[i, earlier] * work[j, earlier]
            work[i, j] = value
        scale = 1 / np.sqrt(work[j, j]) if work[j, j] > _DEPENDENT * square + 1e-290 else 0.0
        for i in range(j, count + 2):
            work[i, j] *= scale
        if j > 0:
            rise += work[count, j] * work[count + 1, j]
            remoteness += mass * work[count + 1, j] ** 2
    # A polynomial soon runs wild outside its rows, so it is followed only so far from them.
    if remoteness > _FARTHEST**2:
        rise *= _FARTHEST**2 / remoteness
    return mean + rise if np.isfinite(rise) else mean


@compiled
def fit_polynomials(
    points: np.ndarray, queries: np.ndarray, degree: int, masses: np.ndarray, totals: np.ndarray,
    rest_masses: np.ndarray, rest_totals: np.ndarray, answers: np.ndarray,
    work: np.ndarray, table: np.ndarray,
    firsts: np.ndarray, weights: np.ndarray, folds: np.ndarray,
    owns: np.ndarray, rests: np.ndarray, met: np.ndarray, found: np.ndarray,
    ks: np.ndarray, columns: np.ndarray, short: np.ndarray, places: np.ndarray,
    starts: np.ndarray, stops: np.ndarray, distances: np.ndarray, sites: np.ndarray,
) -> None:  # fmt: skip
    """A walker for `Entries` that are sites. The answer is NaN where no neighbour has any mass.

    `weights` count towards k. `masses` weigh a site in the fit, and `totals` are mass times
    response. `work` is (terms + 2, terms) and `table` (terms + 3, CHUNK), for the most terms that
    any of these lists can fix.
    """
    for q, place in enumerate(places):
        own, near, at = owns[place], distances[starts[q] : stops[q]], sites[starts[q] : stops[q]]
        if not read_list(firsts, weights, folds, own, rests[place], ks[-1], near, at, met, found):
            short[place] = True
            continue
        end, taken = 0, 0.0
        for j, k in enumerate(ks):
            while taken * ENOUGH < k or met[0, end] == met[0, end - 1]:
                taken, end = taken + met[1, end], end + 1
            radius, inside, first, mass, total = met[0, end - 1], 0, end, 0.0, 0.0
            for i in range(end - 1, -1, -1):
                here = rest_masses[place] if found[i] == own else masses[found[i]]
                if here > 0 and (met[0, i] < radius or met[0, 0] == radius):
                    inside, first = inside + 1, i
                    if met[0, 0] == radius:
                        mass += here
                        total += rest_totals[place] if found[i] == own else totals[found[i]]
            if (
                inside == 0 or mass > 0
            ):  # if all lie at the radius, where weights are 0, they average
                answers[columns[j], place] = total / mass
                continue
            count = term_count(degree, points.shape[1], inside)
            # Counting from the nearest row keeps the sums from cancelling.
            centre, level = points[found[first]], 0.0
            factors, terms = table[:3], table[3 : 3 + count]
            work[: count + 1, :count] = 0.0
            for start in range(first, end, CHUNK):
                size = min(CHUNK, end - start)
                for row in range(3 + min(count, 1 + len(centre))):  # spare lanes must add nothing
                    store(table[row], (size - 1) // WIDTH * WIDTH, filled(0.0))
                for i in range(start, start + size):
                    here, total = masses[found[i]], totals[found[i]]
                    if found[i] == own:
                        here, total = rest_masses[place], rest_totals[place]
                    level = total / here if i == first else level
                    tricube, column = (1 - (met[0, i] / radius) ** 3) ** 3, np.uintp(i - start)
                    factors[0, column] = tricube * here
                    factors[1, column] = tricube * (total - here * level)
                    _set_offsets(points[found[i]], centre, radius, terms, column)
                _expand(terms, len(centre), size)
                _add_chunk(terms, factors, size, work)
            _set_offsets(queries[place], centre, radius, terms, 0)
            _expand(terms, len(centre), 1)
            for a in range(count):
                work[count + 1, a] = terms[a, 0]
            answers[columns[j], place] = level + _solve(work, count)
