"""Studies to try: every design, and the regions where implementations go wrong.

A value is a small integer put on a scale that is drawn once for its column. So ties, zeros and
separation are common, and both the integers and the scale shrink.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from hypothesis import strategies as st

from concordant.errors import InputError
from concordant.hunt.generated import GeneratedStudy, Row
from concordant.ladder.samples import COUNT, STRATUM_COUNT
from concordant.methods import shapes
from concordant.spec.method import Option
from concordant.study.design import term_names

MAX_PREDICTORS = 3


@dataclass(frozen=True)
class Scale:
    kind: str
    power: int

    def value(self, integer: int, previous: Decimal | str) -> Decimal | str:
        """`previous` is the row's value in the column before."""
        tenths = Decimal(integer) / 10
        match self.kind:
            case "binary":
                return Decimal(integer % 2)
            case "factor":
                return "abc"[integer % 3]
            case "decimal":
                return tenths
            case "huge":
                return Decimal(integer).scaleb(3 * self.power)
            case "tiny":
                return Decimal(integer).scaleb(-3 * self.power)
            case "offset":
                return 10**self.power + tenths
            case "skewed":
                return Decimal(integer**5)
            case "near copy" if isinstance(previous, Decimal):
                return previous + Decimal(integer).scaleb(-self.power)
            case "copy" if isinstance(previous, Decimal):
                return 3 * previous
        return Decimal(integer)


def _scales(*kinds: str) -> st.SearchStrategy[Scale]:
    return st.builds(Scale, st.sampled_from(kinds), st.integers(1, 9))


# Ordinary scales are listed more than once, to be drawn more often.
_MEASURED = ("whole",) * 2 + ("decimal",) * 3 + ("offset", "huge", "tiny", "skewed")
_DEPENDENT = ("copy", "near copy")
_INTEGER = st.integers(-9, 9)
_RARELY = st.integers(0, 9).map(lambda draw: draw == 9)


def _cells(scales: Sequence[Scale], integers: Sequence[int]) -> Row:
    cells: Row = {}
    value: Decimal | str = ""
    for number, (scale, integer) in enumerate(zip(scales, integers, strict=False), start=1):
        value = scale.value(integer, value)
        cells[f"x{number}"] = value or 0  # and not 0E+3
    return cells


def _columns(draw: st.DrawFn, most: int, *kinds: str) -> list[Scale]:
    """All are drawn and some are used, so that dropping one leaves the other draws in place."""
    used = draw(st.integers(1, most))
    return [draw(_scales(*kinds)) for _ in range(most)][:used]


def _sizes(draw: st.DrawFn, least: int, ceilings: Sequence[int]) -> st.SearchStrategy[int]:
    """Counts that are small throughout one study, and of mixed magnitudes in another."""
    most = draw(st.sampled_from(ceilings))
    return st.integers(least, min(most, 5)) | st.integers(least, most)


@st.composite
def matched_sets(draw: st.DrawFn) -> GeneratedStudy:
    """Pairs, 1:M and k of m; ragged, counted and uninformative strata; factors; interactions."""
    scales = _columns(draw, MAX_PREDICTORS, *_MEASURED, "binary", "binary", "factor", *_DEPENDENT)
    joint = " * " if draw(_RARELY) and len(scales) == 2 else " + "
    count = _sizes(draw, 1, [1, 1, 1, 4, 200])
    subject = st.tuples(st.tuples(*[_INTEGER] * MAX_PREDICTORS), count)
    others = st.lists(st.tuples(st.booleans(), subject), max_size=draw(st.sampled_from([0, 2, 8])))
    strata = st.lists(st.tuples(_RARELY, subject, subject, others), min_size=1, max_size=25)
    rows: list[Row] = []
    for number, (no_case, first, second, rest) in enumerate(draw(strata), start=1):
        for case, (integers, times) in [(not no_case, first), (False, second), *rest]:
            rows.append(
                {"set": number, "case": int(case), **_cells(scales, integers), COUNT: times}
            )
    return GeneratedStudy.of(joint.join(f"x{n + 1}" for n in range(len(scales))), rows)


@st.composite
def stratified_tables(draw: st.DrawFn, largest: int, most_levels: int) -> GeneratedStudy:
    """Sparse, lopsided and huge tables, with empty cells and margins."""
    levels = most_levels if draw(_RARELY) else 2
    cell = _sizes(draw, 0, [5, 30, 300, largest])
    tables = draw(st.lists(st.tuples(*[cell] * (2 * most_levels)), min_size=1, max_size=8))
    rows: list[Row] = [
        {"set": number, "case": position % 2, "x1": position // 2, COUNT: count}
        for number, table in enumerate(tables, start=1)
        for position, count in enumerate(table[: 2 * levels])
    ]
    return GeneratedStudy.of("x1", rows)


@st.composite
def paired_tables(draw: st.DrawFn) -> GeneratedStudy:
    """From no discordant pairs to tails near the smallest double."""
    cell = _sizes(draw, 0, [5, 40, 1_500, 100_000])
    rows: list[Row] = []
    for number, exposures in enumerate([(1, 0), (0, 1), (1, 1), (0, 0)], start=1):
        pairs = draw(cell)
        for case, exposure in zip((1, 0), exposures, strict=True):
            rows.append({"set": number, "case": case, "x1": exposure, STRATUM_COUNT: pairs})
    return GeneratedStudy.of("x1", rows)


@st.composite
def measured_pairs(draw: st.DrawFn, most_predictors: int) -> GeneratedStudy:
    """A shift and repeated pairs reach far tails and the sizes where approximations take over."""
    scales = _columns(draw, most_predictors, *_MEASURED, *_DEPENDENT[: most_predictors - 1])
    shift = draw(st.sampled_from([0, 0, 1, 3, 40]))
    is_constant = draw(_RARELY)  # differences that are equal as written, but not as doubles
    repeats = _sizes(draw, 1, [1, 1, 12, 150])
    integers = st.tuples(*[_INTEGER] * most_predictors)
    pairs = draw(st.lists(st.tuples(integers, integers, repeats), min_size=1, max_size=40))
    rows: list[Row] = []
    for number, (first, second, times) in enumerate(pairs, start=1):
        shifted = [value + shift for value in (second if is_constant else first)]
        for case, values in ((1, shifted), (0, list(second))):
            rows.append(
                {"set": number, "case": case, **_cells(scales, values), STRATUM_COUNT: times}
            )
    return GeneratedStudy.of(" + ".join(f"x{n + 1}" for n in range(len(scales))), rows)


def _responses(draw: st.DrawFn, *kinds: str) -> st.SearchStrategy[Decimal | str]:
    """Few values or many, so that ties are the rule in one study and rare in another."""
    scale, most = draw(_scales(*kinds)), draw(st.sampled_from([2, 3, 5, 18]))
    return st.integers(0, most).map(lambda integer: scale.value(integer, "") or Decimal(0))


@st.composite
def larger_tables(draw: st.DrawFn, most_treatments: int, *kinds: str) -> GeneratedStudy:
    """A response with several values. Strata lack rows or columns, or hold one subject."""
    treatment = st.integers(0, draw(st.integers(1, most_treatments - 1))).map(lambda n: n * n)
    cell = st.tuples(treatment, _responses(draw, *kinds), _sizes(draw, 1, [1, 1, 30, 100_000]))
    strata = st.tuples(st.lists(cell, min_size=1, max_size=12), _sizes(draw, 1, [1, 1, 1, 40]))
    rows: list[Row] = [
        {"set": number, "case": response, "x1": arm, COUNT: count, STRATUM_COUNT: times}
        for number, (cells, times) in enumerate(draw(st.lists(strata, min_size=1, max_size=6)), 1)
        for arm, response, count in cells
    ]
    return GeneratedStudy.of("x1", rows)


@st.composite
def blocks(draw: st.DrawFn, most_treatments: int, *kinds: str) -> GeneratedStudy:
    """One subject for each treatment in a block. Some blocks are incomplete, or repeated."""
    response, treatments = _responses(draw, *kinds), draw(st.integers(2, most_treatments))
    repeats = _sizes(draw, 1, [1, 1, 12, 1_500])
    block = st.tuples(st.tuples(*[response] * most_treatments), _RARELY, repeats)
    rows: list[Row] = [
        {"set": number, "case": value, "x1": treatment, STRATUM_COUNT: times}
        for number, (values, lacks_one, times) in enumerate(
            draw(st.lists(block, min_size=1, max_size=25)), start=1
        )
        for treatment, value in enumerate(values[: treatments - lacks_one])
    ]
    return GeneratedStudy.of("x1", rows)


@st.composite
def with_extras(
    draw: st.DrawFn, studies: st.SearchStrategy[GeneratedStudy], extras: Sequence[str]
) -> GeneratedStudy:
    """A fifth of the time each is added. Now and then weights and clusters vary within strata."""
    generated = draw(studies)
    for extra in extras:
        if draw(st.integers(0, 4)) < 4:
            continue
        by_row = extra == "offset" or draw(_RARELY)
        units = [str(at) if by_row else row[0] for at, row in enumerate(generated.rows)]
        integers = _INTEGER if extra == "offset" else st.integers(1, 9)
        step = 1 if extra == "cluster" else Decimal(draw(st.sampled_from(["1", "0.3"])))
        values = {unit: draw(integers) * step for unit in dict.fromkeys(units)}
        generated = generated.with_extra(extra, [values[unit] for unit in units])
    return generated


@st.composite
def with_options(
    draw: st.DrawFn, studies: st.SearchStrategy[GeneratedStudy], options: Sequence[Option]
) -> GeneratedStudy:
    """A third of the time each option is drawn, by its type. Free text needs examples."""
    generated = draw(studies)
    chosen: list[tuple[str, object]] = []
    for option in options:
        if isinstance(option.default, dict):
            if draw(st.integers(0, 2)) == 2 and (texts := _in_its_terms(option, generated)):
                drawn = draw(st.lists(st.sampled_from(texts), min_size=1, max_size=3))
                chosen.append((option.name, tuple(zip("abc", drawn, strict=False))))
            continue
        values: Sequence[bool | float | str] = option.choices or option.examples
        if isinstance(option.default, bool):
            values = (False, True)
        elif isinstance(option.default, float):
            values = (1.0, -2.0, 0.1, -0.3, 2.5)  # which tie with whole and decimal columns
        if others := [value for value in values if value != option.default]:
            value = draw(st.sampled_from([option.default] * 2 * len(others) + others))
            chosen += [(option.name, value)] if value != option.default else []
    return replace(generated, method_options=tuple(chosen))


def _in_its_terms(option: Option, generated: GeneratedStudy) -> list[str]:
    """Write an option's examples with the study's terms. A study that is refused has none."""
    try:
        terms = term_names(generated.study())
    except InputError:
        return []
    return [text.format(first=terms[0], last=terms[-1]) for text in option.examples if terms]


# By the name of the shape that a method takes.
STUDIES: dict[str, st.SearchStrategy[GeneratedStudy]] = {
    shapes.REGRESSION.name: matched_sets(),
    shapes.TABLES.name: stratified_tables(largest=1_000_000, most_levels=3)
    | larger_tables(4, *_MEASURED, "factor"),
    shapes.BINARY_TABLES.name: stratified_tables(largest=1_000, most_levels=2),
    shapes.RISK_TABLES.name: stratified_tables(largest=1_000_000, most_levels=2) | paired_tables(),
    shapes.PAIRED_TABLE.name: paired_tables(),
    shapes.PAIRED_NUMBERS.name: measured_pairs(1),
    shapes.PAIRED_VECTORS.name: measured_pairs(MAX_PREDICTORS),
    shapes.BINARY_BLOCKS.name: blocks(6, "binary"),
    shapes.ORDERED_BLOCKS.name: blocks(6, *_MEASURED),
    shapes.TWO_ARMS.name: larger_tables(2, *_MEASURED),
    shapes.SQUARE_TABLE.name: blocks(2, *_MEASURED, "binary", "factor"),
}
