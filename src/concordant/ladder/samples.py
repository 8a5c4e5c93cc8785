"""Large studies whose right answers are cheap.

Each is a random sample from a population of a few dozen distinct strata, so the oracle needs only
those and their counts. The counts are unequal, so no stratum can be lost unnoticed. The population
holds each stratum in every rotation and the effect shrinks with size, so p-values stay moderate.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase
from typing import Any

import numpy as np
from numpy.random import RandomState  # whose streams, unlike Generator's, never change
from numpy.typing import NDArray

from concordant.study.build import build_study
from concordant.study.model import Floats, Integers, Study

RESPONSE, STRATUM, COUNT, STRATUM_COUNT = "case", "set", "count", "repeats"
USUAL_Z = 2.0  # about how many standard errors an effect is from zero


@dataclass(frozen=True)
class Sample:
    """A study as columns. `count` repeats a row, and `repeats` a whole stratum."""

    response: NDArray[Any]
    predictors: NDArray[Any]  # row, term
    stratum: Integers  # ascending
    count: Integers
    repeats: Integers

    @property
    def terms(self) -> dict[str, NDArray[Any]]:
        return {f"x{number}": column for number, column in enumerate(self.predictors.T, 1)}

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        counts = {COUNT: self.count, STRATUM_COUNT: self.repeats}
        needed = {name: column for name, column in counts.items() if (column != 1).any()}
        return {STRATUM: self.stratum, RESPONSE: self.response, **self.terms, **needed}

    def study(self) -> Study:
        columns = self.columns
        return build_study(
            f"{RESPONSE} ~ {' + '.join(self.terms)} + strata({STRATUM})",
            columns,
            count=COUNT if COUNT in columns else None,
            stratum_count=STRATUM_COUNT if STRATUM_COUNT in columns else None,
        )

    def take(self, rows: NDArray[Any]) -> "Sample":
        return Sample(*(column[rows] for column in vars(self).values()))

    def with_strata_repeated(self, random: RandomState) -> "Sample":
        """Write out every copy of every stratum, with the strata in random order."""
        _, starts, sizes = np.unique(self.stratum, return_index=True, return_counts=True)
        copied = random.permutation(np.repeat(np.arange(len(starts)), self.repeats[starts]))
        stratum = np.repeat(np.arange(len(copied)), sizes[copied])
        shifts = starts[copied] - (np.cumsum(sizes[copied]) - sizes[copied])
        rows = np.arange(len(stratum)) + shifts[stratum]
        return replace(self.take(rows), stratum=stratum, repeats=np.ones_like(stratum))


def _from_strata(
    responses: Sequence[Any], predictors: Sequence[Any], repeats: Any, counts: Any = None
) -> Sample:
    """Join strata into a sample, without whatever was drawn zero times."""
    stratum = np.repeat(np.arange(len(responses)), [len(each) for each in responses])
    count = np.ones_like(stratum) if counts is None else np.concatenate(counts)
    columns = np.concatenate(responses), np.concatenate(predictors), stratum
    sample = Sample(*columns, count, np.asarray(repeats)[stratum])
    return sample.take((sample.count > 0) & (sample.repeats > 0))


def _draw(random: RandomState, size: int, log_weights: Any) -> Integers:
    weights = np.exp(log_weights)
    return random.multinomial(size, weights / weights.sum())


def _measurements(random: RandomState, rows: int, terms: int) -> Floats:
    """Draw mildly correlated decimals, which single precision cannot hold."""
    return np.round(random.normal(size=(rows, terms)) + 0.4 * random.normal(size=(rows, 1)), 3)


def matched_sets(
    random: RandomState,
    size: int,
    designs: Sequence[tuple[int, int]] = ((1, 2), (1, 3), (1, 5)),
    terms: int = 2,
    effect: float = 0.0,
) -> Sample:
    """Draw `size` sets, each with (cases, subjects) as in one of the `designs`.

    `effect` is a log odds ratio of the first term that does not shrink with size.
    """
    slopes = random.choice([-1, 1], terms) * USUAL_Z / np.sqrt(size * terms)
    slopes[0] += effect
    labels, predictors, log_weights = [], [], []
    for number in range(max(12, 2 * terms)):
        cases, subjects = designs[number % len(designs)]
        values = _measurements(random, subjects, terms)
        rotations = np.array([np.roll(np.arange(subjects) < cases, by) for by in range(subjects)])
        log_odds = rotations @ values @ slopes
        labels += list(rotations.astype(np.int64))
        predictors += [values] * subjects
        log_weights += list(log_odds - np.logaddexp.reduce(log_odds))
    return _from_strata(labels, predictors, _draw(random, size, log_weights))


def large_sets(random: RandomState, subjects: int, cases: int, sets: int) -> Sample:
    """Draw a few sets of many subjects, who share a few values of two predictors."""
    kinds = 8
    slopes = np.array([1, -1]) * USUAL_Z / np.sqrt(2 * cases * sets)
    predictors, counts = [], []
    for _ in range(sets):
        values = _measurements(random, kinds, 2)
        controls = _draw(random, subjects - cases, np.zeros(kinds))
        predictors.append(np.tile(values, (2, 1)))
        counts.append(np.append(_draw(random, cases, values @ slopes), controls))
    return _from_strata([np.repeat([1, 0], kinds)] * sets, predictors, [1] * sets, counts)


def _pairs(first: Any, second: Any, repeats: Integers) -> Sample:
    members = np.stack([first, second], axis=1).reshape(2 * len(first), -1)
    stratum = np.arange(len(members)) // 2
    label = np.tile([1, 0], len(first))
    sample = Sample(label, members, stratum, np.ones_like(stratum), repeats[stratum])
    return sample.take(sample.repeats > 0)


def _distinct_pairs(random: RandomState, size: int, terms: int) -> tuple[Floats, Floats]:
    """Draw pairs whose first variable's differences are untied, in decimal and in binary alike."""
    second = 5 + _measurements(random, size, terms)
    differences = _measurements(random, size, terms)
    steps = random.permutation(np.cumsum(random.randint(1, 9, size)))
    places = len(str(steps.max()))
    differences[:, 0] = steps / 10**places
    return np.round(second + differences, max(places, 3)), np.round(second, 3)


def untied_pairs(random: RandomState, size: int, terms: int = 1) -> Sample:
    """Draw pairs that are all different, and so cost the oracle their full number."""
    one, other = _distinct_pairs(random, size, terms)
    leads = random.random_sample((size, 1)) < 0.5 + USUAL_Z / np.sqrt(size) / 2
    return _pairs(np.where(leads, one, other), np.where(leads, other, one), np.ones(size, np.int64))


def tied_pairs(random: RandomState, size: int, terms: int = 1, kinds: int = 40) -> Sample:
    """Draw pairs with tied differences of both signs, and some zeros."""
    one, other = _distinct_pairs(random, kinds + terms, terms)
    first, second = np.vstack([one, other, one[:2]]), np.vstack([other, one, one[:2]])
    log_weights = np.sign(first - second)[:, 0] * USUAL_Z / np.sqrt(size)
    return _pairs(first, second, _draw(random, size, log_weights))


def binary_pairs(random: RandomState, size: int, effect: float = 0.0) -> Sample:
    """Draw pairs of 0/1 values, most of them discordant. `effect` is a log odds ratio."""
    log_odds = effect + 2 * USUAL_Z / np.sqrt(size)
    repeats = _draw(random, size, [-1.5, log_odds / 2, -log_odds / 2, -1])
    return _pairs([1, 1, 0, 0], [1, 0, 1, 0], repeats)


def _tables(cells: Any, repeats: Any) -> Sample:
    """Each row of `cells` has exposed cases and controls, then unexposed cases and controls."""
    labels, exposures = [1, 0, 1, 0], [[1], [1], [0], [0]]
    return _from_strata([labels] * len(cells), [exposures] * len(cells), repeats, cells)


def small_tables(random: RandomState, size: int, with_cases: float = np.inf) -> Sample:
    """Draw sparse 2×2 tables. Past `with_cases` of them, the rest hold only controls."""
    cells = random.randint(0, 4, (8, 4))
    cells[:, [0, 2]] += cells[:, [0, 2]] + cells[:, [1, 3]] == 0  # both arms have a subject
    cells = np.vstack([cells, cells[:, [2, 3, 0, 1]]])
    a, b, c, d = cells.T
    drawn = int(min(size, with_cases))
    repeats = _draw(random, drawn, np.sign(a * d - b * c) * USUAL_Z / np.sqrt(drawn))
    return _tables(np.vstack([cells, [0, 1, 0, 2]]), np.append(repeats, size - drawn))


def large_tables(
    random: RandomState, subjects: int, effect: float = 0.0, cases: float = np.inf
) -> Sample:
    """Draw three 2×2 tables with at most about that many `cases`. `effect` is a log odds ratio."""
    exposed, case = random.uniform(-0.7, 0.7, (2, 3))
    cases = min(cases, subjects / 2)
    case += np.log(cases / (subjects - cases))
    both = exposed + case + effect + 3 * USUAL_Z / np.sqrt(cases)
    log_weights = np.column_stack([both, exposed, case, np.zeros(3)])
    return _tables(_draw(random, subjects, log_weights.ravel()).reshape(3, 4), [1] * 3)


def lopsided_tables(random: RandomState, heavy: Sequence[int]) -> Sample:
    """Draw two 2×2 tables with about 200 subjects in each `heavy` cell, and one in the rest."""
    return _tables(1 + random.randint(170, 220, (2, 4)) * np.array(heavy), [1, 1])


def _rotated(random: RandomState, size: int, rows: Any, groups: Any, names: Any) -> Sample:
    """Draw strata from every rotation of these rows of responses, over subjects in `groups`."""
    responses = np.vstack([np.roll(rows, by, axis=1) for by in range(len(groups))])
    trend = responses @ (groups - groups.mean())
    repeats = _draw(random, size, trend / trend.std() * USUAL_Z / np.sqrt(size))
    return _from_strata(list(responses), [names[groups, None]] * len(responses), repeats)


def _ratings(random: RandomState, levels: int, shape: tuple[int, int]) -> Any:
    """Draw labels if there are two levels, and otherwise decimals, some of them tied."""
    drawn = random.randint(0, levels, shape)
    return drawn if levels == 2 else drawn * 11 / 10


def blocks(random: RandomState, size: int, treatments: int = 4, levels: int = 9) -> Sample:
    """Draw complete blocks, with one subject for each treatment."""
    names = np.array([a + b for a in "ab" for b in ascii_lowercase])  # too many for numbers
    rows = _ratings(random, levels, (max(2, 48 // treatments), treatments))
    groups = np.arange(treatments)
    return _rotated(random, size, rows, groups, names if treatments > 4 else groups)


def small_trials(random: RandomState, size: int) -> Sample:
    """Draw strata of five subjects, two of them in one arm."""
    arms = np.array([0, 0, 0, 1, 1])
    return _rotated(random, size, _ratings(random, 9, (8, 5)), arms, np.arange(2))


def rated_subjects(random: RandomState, subjects: int, levels: int = 30, arms: int = 2) -> Sample:
    """Draw three strata that share the subjects, each of whom has an arm and a rating."""
    stratum, arm, rating = np.indices((3, arms, levels)).reshape(3, -1)
    trend = (arm - arm.mean()) / arm.std() * (rating - rating.mean()) / rating.std()
    count = _draw(
        random, subjects, 0.3 * stratum + 0.2 * (arm > 0) + trend * USUAL_Z / subjects**0.5
    )
    return Sample(rating + 2, arm[:, None], stratum, count, np.ones_like(count)).take(count > 0)


def rated_pairs(random: RandomState, size: int, categories: int, effect: float = 0.0) -> Sample:
    """Draw pairs whose members each fall in a category. `effect` is a log odds ratio."""
    first, second = np.indices((categories, categories)).reshape(2, -1)
    tilt = np.sign(first - second) * (effect / 2 + USUAL_Z / np.sqrt(size))
    agreement = (first == second) * (effect + USUAL_Z / np.sqrt(size))
    repeats = _draw(random, size, tilt + agreement + 0.5 * (first + second) / categories)
    members = [[[1], [0]]] * len(first)
    return _from_strata(list(np.column_stack([first, second]) + 2), members, repeats)
