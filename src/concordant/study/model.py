"""A study in memory: its formula, response, strata, predictors and other roles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from concordant.errors import InputError
from concordant.study.column_roles import ROLES
from concordant.study.expression import Call, Name, Node, names_in, unwrapped
from concordant.study.recipe import Recipe
from concordant.study.vocabulary import CONSTANTS

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Variable:
    """A column, or an expression over columns."""

    name: str  # as R prints it, without backticks: x, log(x), I(x^2), ns(x, df = 3)
    code: str = ""  # the expression as R reads it
    expression: Node | None = field(default=None, compare=False)

    @cached_property
    def columns(self) -> list[str]:
        """The names in it, among which pi, T and F need not be columns."""
        return [self.name] if self.expression is None else names_in(self.expression)

    @cached_property
    def column(self) -> str:
        """The column that it is, as it stands or just made a factor. Otherwise its own name."""
        inner = self.expression and unwrapped(self.expression, "factor", "as.factor")
        return inner.name if isinstance(inner, Name) else self.name


@dataclass(frozen=True)
class Subset:
    """A condition on the rows to keep."""

    text: str
    r_text: str
    condition: Node = field(compare=False)


@dataclass(frozen=True)
class Formula:
    """A parsed formula. `terms` are products of variables, in R's order: main effects first."""

    text: str
    label: str
    terms: tuple[tuple[Variable, ...], ...]
    strata: tuple[str, ...]
    r_text: str = ""  # the text, changed only where R would read it differently
    rewritten: tuple[tuple[str, str], ...] = ()  # as typed and as read, such as x^2 and I(x^2)
    of_matrix: bool = False  # it stands for a design matrix, in which TRUE is the number 1
    computed: tuple[Variable, ...] = ()  # the label and ids that are expressions
    offsets: tuple[Variable, ...] = ()  # each is named offset(x), and its expression is x
    cluster: str | None = None
    removed: tuple[Variable, ...] = ()  # in no term; as in R, a row that lacks one is left out
    subset: Subset | None = None
    has_dot: bool = False  # it must be parsed again, with the data's columns

    @property
    def term_labels(self) -> tuple[str, ...]:
        """The terms' names, such as `a:b`. A term may have several columns in the design."""
        return tuple(":".join(variable.name for variable in term) for term in self.terms)

    @cached_property
    def variables(self) -> list[Variable]:
        """The distinct variables of the terms."""
        return list(dict.fromkeys(variable for term in self.terms for variable in term))

    @cached_property
    def columns(self) -> tuple[list[str], list[str]]:
        """The columns that it and its subset need, and the constants that may be columns."""
        roles = map(self.label_or_id, (self.label, *self.ids))
        every = [*roles, *self.variables, *self.offsets, *self.removed]
        names = [name for variable in every for name in variable.columns]
        names = list(
            dict.fromkeys(names + (names_in(self.subset.condition) if self.subset else []))
        )
        optional = [name for name in CONSTANTS if name in names and Variable(name) not in every]
        return [name for name in names if name not in optional], optional

    def label_or_id(self, name: str) -> Variable:
        """Find the variable of the label or of an id, which is a column unless it is computed."""
        return next((each for each in self.computed if each.name == name), Variable(name))

    @property
    def ids(self) -> tuple[str, ...]:
        """The names of the strata and of the cluster."""
        return self.strata if self.cluster is None else (*self.strata, self.cluster)

    @cached_property
    def joined_ids(self) -> set[str]:
        """The columns that interaction() joins into an id, and that nothing else computes with."""
        joined, others = set(), [*self.variables, *self.offsets]
        for each in self.computed:
            call = each.expression
            if each.name in self.ids and isinstance(call, Call) and call.function == "interaction":
                joined |= {part.name for part in call.arguments if isinstance(part, Name)}
            else:
                others.append(each)
        return joined - {self.label, *(name for each in others for name in each.columns)}


@dataclass(frozen=True)
class Factor:
    """A categorical column. `codes` index `levels`, whose order no choice of reference changes."""

    codes: Integers
    levels: tuple[str, ...]  # a column's all occur; as in R, those of an expression need not
    ordered: bool = False  # the order comes from the data's numbers or declared categories
    reference: int = 0  # the level that the others are compared with
    logical: bool = False  # a TRUE/FALSE column


@dataclass(frozen=True)
class SourceRows:
    """Where a study's rows are among all the rows of the file or frame that it was read from."""

    total: int
    kept: Integers | slice
    index: Any = None  # the pandas labels of all the rows, if they have any


@dataclass(frozen=True)
class Study:
    """Complete rows in their original order, with raw predictor columns.

    `numeric` holds the columns that the terms use as numbers. `factors` and `recipes` go by the
    names of variables: the first has those with levels, and the second says how each of the others,
    unless it is a plain column, gives its columns of the design. An ordered() factor is in both.
    `roles` holds the columns of `column_roles.ROLES` that are in use, with a value for each row or
    for each stratum.
    """

    formula: Formula
    response: NDArray[np.bool_] | Floats | Factor  # booleans if it is a label, with True a case
    stratum: Integers  # codes 0..strata-1, all of which occur
    strata: int
    numeric: dict[str, Floats]
    factors: dict[str, Factor]
    source_rows: SourceRows
    recipes: dict[str, dict[str, Recipe]] = field(default_factory=dict)  # by the ends of the names
    learnt: dict[str, Any] = field(default_factory=dict)  # knots, centres and levels, for new rows
    categorical: frozenset[str] = frozenset()  # the columns that are used by their levels
    reading_notes: tuple[str, ...] = ()
    roles: dict[str, NDArray[Any]] = field(default_factory=dict)
    role_columns: dict[str, str] = field(default_factory=dict)  # role -> the name of its column
    why_no_label: str = ""  # if the response is not a label
    # If it is numbers that an expression gives: the `numeric` and `recipes` of that expression.
    computed_response: tuple[dict[str, Floats], dict[str, dict[str, Recipe]]] | None = None
    case_value: str = "1"
    left_out: dict[str, int] = field(default_factory=dict)  # reason -> rows
    stratum_ids: tuple[NDArray[Any] | range, ...] = ()  # per strata column, each code's id
    offset: Recipe | None = None  # the sum of the formula's offsets
    cluster: Integers | None = None  # codes from 0, all of which occur
    missing: tuple[str, ...] | None = None  # this and the next are kept to read new rows alike
    letter_case: Mapping[str, str] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return len(self.stratum)

    @property
    def label(self) -> NDArray[np.bool_]:
        """The response as True for a case. Raises InputError, with the reason, if it is not one."""
        if self.why_no_label:
            raise InputError(self.why_no_label)
        return cast("NDArray[np.bool_]", self.response)

    @property
    def count(self) -> Integers | None:
        """How many subjects each row stands for, at least 1."""
        return self.roles.get("count")

    @property
    def stratum_count(self) -> Integers | None:
        """How many strata each stratum stands for, at least 1."""
        return self.roles.get("stratum_count")

    @property
    def subjects(self) -> Integers:
        """How many subjects each row stands for, in all the copies of its stratum."""
        each = np.ones(self.rows, dtype=np.int64) if self.count is None else self.count
        return each if self.stratum_count is None else each * self.stratum_count[self.stratum]

    @property
    def weights(self) -> Floats | None:
        """Each row's sampling weight, which is positive."""
        return self.roles.get("weights")

    @property
    def extras(self) -> tuple[str, ...]:
        """Which of offset, weights and cluster it has. Only some methods take them."""
        held = {"offset": self.offset, "weights": self.weights, "cluster": self.cluster}
        return tuple(name for name, values in held.items() if values is not None)

    def require_only(self, *extras: str) -> None:
        """Raise InputError if it has an offset, weights or clusters, other than those named."""
        for name in (name for name in self.extras if name not in extras):
            what = name if name == "weights" else f"{name}()"
            raise InputError(f"this method takes no {what}; conditional logistic regression does")

    @property
    def notes(self) -> tuple[str, ...]:
        """Signs that the user may have meant another reading."""
        found = (ROLES[role].note(self, column) for role, column in self.role_columns.items())
        return (*self.reading_notes, *filter(None, found))

    def by_stratum(self, values: NDArray[Any]) -> NDArray[Any]:
        """Pick one row's value for each stratum."""
        picked = np.empty(self.strata, dtype=values.dtype)
        picked[self.stratum] = values
        return picked

    def varies(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        """Mark the rows whose value differs from that of one fixed row of their stratum."""
        return self.by_stratum(values)[self.stratum] != values

    def strata_that_vary(self, values: NDArray[Any] | Factor) -> NDArray[np.bool_]:
        """Mark the strata that hold more than one value."""
        differs = self.varies(values.codes if isinstance(values, Factor) else values)
        return np.bincount(self.stratum[differs], minlength=self.strata) > 0

    def with_terms(self, terms: Sequence[tuple[Variable, ...]]) -> "Study":
        """Return the same rows, to be fitted with only these terms."""
        return replace(self, formula=replace(self.formula, terms=tuple(terms)))

    def is_factor(self, variable: Variable) -> bool:
        """Whether the design codes the variable by its levels."""
        return variable.name in self.factors
