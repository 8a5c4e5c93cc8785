"""A method's definition and a request for its quantities, as plain data that evidence can store."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

OWN = "concordant"  # the name of our own statistics, among the implementations

# A quantity is one number, or one for each term (or row), by name.
Values = dict[str, float | dict[str, float]]
# Reads another quantity of the same witness and term. It gives NaN if there is none.
Sibling = Callable[[str], float]
Kind = Literal["count", "value", "statistic", "estimate", "gradient", "probability", "ratio"]


@dataclass(frozen=True)
class Quantity:
    """One number that a method gives. Its `kind` decides how its digits are counted."""

    name: str
    meaning: str
    kind: Kind = "value"
    # An effect is a term of the formula, with all its columns. A point, "age = 40", is on a curve.
    per: Literal["study", "term", "row", "effect", "contrast", "point"] = "study"
    # The quantity that holds its standard error or, for a gradient, its variance.
    error: str = ""
    # Where it comes from a difference of two large numbers, the quantity that holds one of them.
    difference_of: str = ""
    limits: tuple[str, ...] = ()  # the quantities that hold its lower and upper limits
    is_limit: bool = False
    needs: str = ""  # a trait of the study, without which it is not asked for
    headline: bool = False
    headline_without: str = ""  # it is a headline where that quantity is not asked for
    only_if_published: bool = False  # or if a declared convention refers to it
    is_copy: bool = False  # of another, under a prefix; lists of quantities leave it out
    asked_by: str = ""  # or if this option is set, or another of its requirement is published

    @property
    def is_named(self) -> bool:
        """Whether it has a value for each of some names, such as the terms."""
        return self.per not in ("study", "row")

    def natural_unit(self, sibling: Sibling) -> float:
        """Return the size against which an error is measured when the value is smaller."""
        if self.kind == "estimate":
            return sibling(self.error)
        if self.kind == "gradient":
            return math.sqrt(abs(sibling(self.error)))
        return 1.0 if self.kind == "statistic" else 0.0

    def sensitivity(self, value: float, sibling: Sibling) -> float:
        """Return how many times this value magnifies a relative rounding error."""
        log_size = abs(math.log(value)) if 0 < value < math.inf else 1.0
        cancelled = abs(sibling(self.difference_of)) if self.difference_of else 0.0
        if self.kind == "probability":
            # A tail exp(-z²/2) magnifies a relative error in z by z², which is about -2 log p.
            return max(2 * log_size, cancelled)
        if self.kind == "ratio":
            # exp() turns an absolute error in the coefficient into a relative one.
            return max(log_size, sibling(self.error))
        return cancelled / max(abs(value), 1.0) if self.difference_of else 1.0


@dataclass(frozen=True)
class Convention:
    """Another reading of some quantities, which an implementation may declare."""

    name: str
    meaning: str  # completes "equals the value with ..."
    renames: dict[str, str]  # the quantity given -> the quantity that it then means
    needs: str = ""  # where the study lacks this trait, declaring it changes nothing


@dataclass(frozen=True)
class Requirement:
    """Something that a method must do, with the quantities that show it: a row of the matrix."""

    text: str
    quantities: tuple[Quantity, ...]

    @property
    def is_optional(self) -> bool:
        """Whether it is asked for only where something refers to it."""
        return all(quantity.only_if_published for quantity in self.quantities)


@dataclass(frozen=True)
class Identity:
    """An exact relation between one of a method's quantities and other results.

    `equals` is arithmetic on names such as `mcnemar.statistic`; judge/identities.py has the
    grammar. The identity is checked on every dataset that has all the quantities that it names.
    """

    name: str
    quantity: str
    equals: str
    only_if_finite: bool = False  # it says nothing where the right-hand side is not finite
    from_r: bool = False  # the right-hand side reads R's values, and not concordant's
    under: dict[str, Any] = field(default_factory=dict)  # the values of options that it needs


@dataclass(frozen=True)
class Option:
    """A choice that changes what a method computes. It is a flag of `check` and a dataset's key."""

    name: str
    meaning: str
    default: bool | float | str | dict[str, str]  # which also fixes its type
    choices: tuple[str, ...] = ()
    # Of free text, for `hunt` to draw. In a mapping's, {first} and {last} are the study's terms.
    examples: tuple[str, ...] = ()
    # It may be given several times, or as a list or mapping in a config. `;` joins the parts.
    repeatable: bool = False
    each: str = ""  # where it maps names to texts, the flag that gives one as NAME=TEXT
    adds: bool = False  # it only adds quantities, so code that does not take it is still asked


@dataclass(frozen=True)
class Alias:
    """Other programs' names for a quantity, which a table of results may use."""

    quantity: str
    names: tuple[str, ...]
    beside: str = ""  # where a name has several meanings, it has this one if that is listed too


@dataclass(frozen=True)
class Line:
    """A line of the table that a paper prints. All but `measure` are names of quantities."""

    measure: str  # what the value is, such as "odds ratio"
    value: str
    limits: tuple[str, ...] = ()
    p_value: str = ""

    @property
    def quantities(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.value, *self.limits, self.p_value)))


@dataclass(frozen=True)
class Definition:
    """All that the judge and the report know about a method."""

    name: str
    title: str
    formula: str
    r_routine: str
    requirements: tuple[Requirement, ...]
    conventions: tuple[Convention, ...] = ()
    identities: tuple[Identity, ...] = ()
    options: tuple[Option, ...] = ()
    aliases: tuple[Alias, ...] = ()
    featured: bool = False  # its figures stand for a featured dataset on the console
    owner: str = OWN  # the implementation that must give every quantity
    oracle: Literal["built-in", "user's", "none"] = "built-in"
    lines: tuple[Line, ...] = ()  # without them, each main quantity has a line to itself
    # Where the help or the source of R's routines says that they stop short. Only with this is a
    # difference within an outcome's `tolerances` called a documented one.
    r_tolerance: str = ""

    @property
    def quantities(self) -> dict[str, Quantity]:
        return {q.name: q for requirement in self.requirements for q in requirement.quantities}

    def headline(self, request: "Request") -> list[Quantity]:
        """List the main quantities among those that are asked for."""
        asked = request.quantities
        return [
            q
            for q in self.quantities.values()
            if q.name in asked and (q.headline or q.headline_without not in ("", *asked))
        ]


@dataclass(frozen=True)
class Request:
    """What every runner is asked for, for one method on one study."""

    quantities: tuple[str, ...]
    level: float = 0.95
    terms: tuple[str, ...] = ()
    # The method's options, and any settings that it worked out from the study.
    options: dict[str, Any] = field(default_factory=dict)
    # The conventions that can be judged here: name -> {quantity: the quantity it then means}.
    conventions: dict[str, dict[str, str]] = field(default_factory=dict)
    # The names of the effects, contrasts and points.
    labels: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def names(self, quantity: Quantity) -> tuple[str, ...]:
        """List what a quantity has a value for. It is empty unless the quantity `is_named`."""
        return self.terms if quantity.per == "term" else self.labels.get(quantity.per, ())


def lookup(values: Values, quantity: str, term: str) -> float | None:
    """Return one number of an answer, or None if the answer does not have it."""
    value = values.get(quantity)
    return value.get(term) if isinstance(value, dict) else value
