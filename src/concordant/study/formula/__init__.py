"""R's formula language: parse a formula or a subset, and list the columns that it uses."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from concordant.study import size_limits
from concordant.study.expression import Call, names_in
from concordant.study.formula.syntax import Parser
from concordant.study.formula.terms import Expansion
from concordant.study.header import Wanted
from concordant.study.model import Formula, Subset, Variable
from concordant.study.vocabulary import PLAIN_NAME, SPECIALS

_SUM_OF_COLUMNS = re.compile(
    rf"({PLAIN_NAME}) *~ *((?:{PLAIN_NAME} *\+ *)+)strata\(({PLAIN_NAME})\)"
)


@lru_cache(maxsize=256)
def parse_formula(
    text: str,
    subset: str | None = None,
    columns: tuple[str, ...] | None = None,
    reserved: tuple[str, ...] = (),
) -> Formula:
    """Read `label ~ predictors + strata(columns)`, as docs/formulas.md describes it.

    A dot stands for the data's `columns`, less the label's and those `reserved` for other roles.
    Without `columns`, a formula with a dot is only good for listing the names in it.
    """
    if subset is None and (plain := _sum_of_columns(text)):
        return plain
    parser = Parser(text, "formula")
    if "~" not in parser.tokens:
        parser.fail("it has no '~'; write it like case ~ exposure + strata(set)")
    left = parser.expression()
    parser.expect("~")
    right = parser.expression()
    parser.expect_end("'+'")
    parser.require_computable(left)

    taken = (*names_in(left), *reserved)
    dot = ["."] if columns is None else [name for name in columns if name not in taken]
    expansion = Expansion(parser, dot)
    label = expansion.role(left)
    products = sorted(expansion.terms(right), key=int.bit_count)
    mentioned = list(expansion.bits)
    terms, strata, offsets, clusters = [], [], [], []
    for product in products:
        term = tuple(mentioned[position] for position in _positions(product))
        if not (specials := [call for variable in term if (call := _special(variable))]):
            terms.append(term)
        elif len(term) > 1 or specials[0].names:
            function = specials[0].function
            parser.fail(f"{function}() must stand alone, joined to the rest by '+', with no option")
        elif (call := specials[0]).function == "strata":
            strata += [expansion.role(each, "factor", "as.factor") for each in call.arguments]
        elif len(call.arguments) > 1:
            parser.fail(f"{call.function}() takes one column or expression")
        elif call.function == "offset":
            offsets.append(replace(term[0], expression=call.arguments[0]))
        else:
            clusters.append(expansion.role(call.arguments[0], "factor", "as.factor"))
    if len(clusters) > 1:
        parser.fail("it has more than one cluster()")
    calls = [call.function for variable in mentioned if (call := _special(variable))]
    if calls.count("offset") > len(offsets):  # R would add it all the same
        parser.fail("an offset() cannot be taken away; to subtract one, write + offset(-x)")
    if not strata:
        parser.fail("it has no strata(); name the column of matched sets, as in strata(set)")
    size_limits.require_within(len(terms), size_limits.MAX_TERMS, "terms")
    used = dict.fromkeys(variable for term in terms for variable in term)
    if label.expression is None and any(
        label.name in v.columns for v in (*used, *strata, *offsets)
    ):
        parser.fail(f"the label '{label.name}' is on both sides")
    has_dot = expansion.has_dot and columns is None
    return Formula(
        text,
        label.name,
        () if has_dot else tuple(terms),
        tuple(dict.fromkeys(each.name for each in strata)),
        parser.r_text(),
        tuple(expansion.rewritten.items()),
        computed=tuple(each for each in (label, *strata, *clusters) if each.expression),
        offsets=tuple(offsets),
        cluster=clusters[0].name if clusters else None,
        removed=tuple(
            variable
            for variable in mentioned
            if (has_dot or variable not in used) and not _special(variable)
            if not (has_dot and variable.name == ".")
        ),
        subset=None if subset is None else _parse_subset(subset),
        has_dot=has_dot,
    )


def _sum_of_columns(text: str) -> Formula | None:
    """Take a short cut for the commonest formula, `y ~ a + b + strata(s)`."""
    is_short = isinstance(text, str) and len(text) <= size_limits.MAX_TERMS
    if not (found := is_short and _SUM_OF_COLUMNS.fullmatch(text)):
        return None
    label, right, stratum = found.groups()
    names = dict.fromkeys(right.replace("+", " ").split())
    if label in names or label == stratum:
        return None
    return Formula(text, label, tuple([(Variable(name),) for name in names]), (stratum,), text)


def _parse_subset(text: str) -> Subset:
    """Read a condition on the rows, such as `visit != 3 & age >= 18`."""
    parser = Parser(text, "subset")
    condition = parser.expression()
    parser.expect_end("an operator")
    parser.require_computable(condition)
    return Subset(text, parser.r_text(), condition)


def predictors(formula: Formula) -> list[str]:
    """The distinct columns of the formula's terms."""
    return list(dict.fromkeys(name for each in formula.variables for name in each.columns))


def columns_of(formula: Formula) -> Wanted:
    """List every column that the formula and its subset use."""
    return Wanted(*formula.columns)


def with_dot(formula: Formula, header: Sequence[str], roles: Iterable[str]) -> Formula:
    """Give a formula's dot its meaning. A column keeps the spelling that the formula gives it."""
    names, reserved = list(header), tuple(roles)
    for name, at in Wanted((), [*columns_of(formula).names, *reserved]).locate(header).items():
        names[at] = name
    subset = formula.subset.text if formula.subset else None
    return parse_formula(formula.text, subset, tuple(names), reserved)


def _positions(bits: int) -> list[int]:
    positions = []
    while bits:
        positions.append(bits.bit_length() - 1)
        bits ^= 1 << positions[-1]
    return positions[::-1]


def _special(variable: Variable) -> Call | None:
    call = variable.expression
    return call if isinstance(call, Call) and call.function in SPECIALS else None
