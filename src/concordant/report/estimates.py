"""The numbers that a reader looks for, each with what every runner gave and how it was judged."""

from collections.abc import Iterator
from dataclasses import dataclass

from concordant.judge.compare import WHOLE_METHOD
from concordant.judge.records import Check
from concordant.judge.reported import renaming
from concordant.report.findings import is_figure
from concordant.report.run import JudgedRun, quantity_label
from concordant.spec.evidence import DatasetEvidence
from concordant.spec.method import OWN, Definition, Line, Quantity, Request, lookup


@dataclass(frozen=True)
class Estimate:
    """One number of one method on one dataset. Its checks include any crash of the method."""

    dataset: DatasetEvidence
    method: Definition
    declared: Quantity
    term: str
    checks: list[Check]

    @property
    def label(self) -> str:
        return quantity_label(self.declared.name, self.term)

    @property
    def in_words(self) -> str:
        """What it is: as a paper would head it or, failing that, as its definition has it."""
        name = self.declared.name
        for line in self.method.lines:
            limits = zip(line.limits, ("lower", "upper"), strict=False)
            roles = {limit: f"{side} limit of the {line.measure}" for limit, side in limits}
            roles |= {line.value: line.measure, line.p_value: "p-value"}
            if name in roles:
                return roles[name]
        return self.declared.meaning.removeprefix("its ") or name

    def checks_of(self, implementation: str) -> list[Check]:
        return [check for check in self.checks if check.implementation == implementation]

    def of(self, runner: str) -> float | None:
        if runner in (OWN, "R", "oracle"):
            return value_of(self.dataset, runner, self.method.name, self.declared.name, self.term)
        # A user's conventions can rename what it returned, and its checks have the final name.
        return next((c.value for c in self.checks_of(runner) if c.quantity != WHOLE_METHOD), None)


@dataclass(frozen=True)
class PaperLine:
    """A line of the table that a paper prints, for one term or for the whole study."""

    line: Line
    numbers: dict[str, Estimate]  # by quantity

    @property
    def first(self) -> Estimate:
        return next(iter(self.numbers.values()))

    @property
    def level(self) -> float:
        return self.first.dataset.requests[self.first.method.name].level

    def of(self, runner: str, quantity: str) -> float | None:
        return self.numbers[quantity].of(runner) if quantity else None


def value_of(
    dataset: DatasetEvidence, runner: str, method: str, quantity: str, term: str
) -> float | None:
    outcome = dataset.outcomes.get(runner, {}).get(method)
    if outcome is None:
        return None
    return float("nan") if outcome.state == "no_answer" else lookup(outcome.values, quantity, term)


def estimate_at(
    run: JudgedRun, dataset: DatasetEvidence, method: str, quantity: str, term: str
) -> Estimate:
    places = (quantity, term), (WHOLE_METHOD, "")
    checks = [c for place in places for c in run.numbers.get((dataset.name, method, *place), ())]
    return Estimate(dataset, run.methods[method], run.quantities[method][quantity], term, checks)


def headline_estimates(run: JudgedRun, dataset: DatasetEvidence) -> list[Estimate]:
    """List each method's main numbers, a term at a time."""
    estimates = []
    for method, request in dataset.requests.items():
        headline = run.methods[method].headline(request)
        named = {"term": request.terms, **request.labels, "study": ("",)}
        estimates += [
            estimate_at(run, dataset, method, quantity.name, term)
            for per, terms in named.items()
            for term in terms
            for quantity in headline
            if quantity.per == per
        ]
    return estimates


def paper_lines(run: JudgedRun, dataset: DatasetEvidence) -> list[PaperLine]:
    lines = []
    for method, request in dataset.requests.items():
        for line in _lines_asked_for(run.methods[method], request):
            first = run.quantities[method][line.quantities[0]]
            for term in request.names(first) if first.is_named else ("",):
                numbers = {q: estimate_at(run, dataset, method, q, term) for q in line.quantities}
                lines.append(PaperLine(line, numbers))
    return lines


def _lines_asked_for(method: Definition, request: Request) -> list[Line]:
    """Choose the lines that hold a main quantity. No p-value is shown twice."""
    main = [quantity.name for quantity in method.headline(request)]
    lines: list[Line] = []
    for line in method.lines:
        is_repeated = line.p_value and any(line.p_value == other.p_value for other in lines)
        is_asked = set(line.quantities) <= set(request.quantities)
        if is_asked and set(line.quantities) & set(main) and not is_repeated:
            lines.append(line)
    return lines or [Line(name, name) for name in main or request.quantities[:1]]


def published_figures(run: JudgedRun, checks: list[Check]) -> Iterator[tuple[Check, Estimate]]:
    """Pair each figure that a source printed with the number that it is of."""
    for check in checks:
        if is_figure(check) and check.implementation == run.methods[check.method].owner:
            place = check.method, check.quantity, check.term
            yield check, estimate_at(run, run.datasets[check.dataset], *place)


def submitted_figures(run: JudgedRun, name: str) -> list[tuple[str, Estimate, list[Check]]]:
    """List every figure of a table of results: its text, what it is of, and its checks."""
    conventions, figures = run.implementations[name].conventions, []
    for dataset in run.datasets.values():
        for method, outcome in dataset.outcomes.get(name, {}).items():
            meanings = renaming(dataset.requests[method], conventions.get(method, ()))
            for given, terms in outcome.printed.items():
                # What cannot be judged has one check for all its terms, under the name given.
                unjudged = run.numbers.get((dataset.name, method, given, ""), [])
                for term, text in terms.items():
                    number = estimate_at(run, dataset, method, meanings.get(given, given), term)
                    checks = number.checks_of(name) or [
                        check for check in unjudged if check.implementation == name
                    ]
                    figures.append((text, number, checks))
    return figures
