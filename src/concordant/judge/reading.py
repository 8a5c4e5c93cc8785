"""Judge concordant's reading of a study by R's. The oracle has no say, since it shares ours."""

from collections.abc import Iterable, Iterator

from concordant.judge.records import Check, Effect
from concordant.judge.witnesses import OTHER_READING
from concordant.spec.evidence import DatasetEvidence
from concordant.spec.method import OWN
from concordant.spec.reading import READING, Aspect

NO_SECOND_WITNESS = "the reading of the file had no second witness"


def reading_checks(dataset: DatasetEvidence, r_name: str) -> Iterator[Check]:
    """Make a check of each aspect of the reading, and say what was not compared."""
    reading = dataset.reading
    if reading is None:
        return
    if reading.unreadable:
        reason = f"{NO_SECOND_WITNESS}: {reading.unreadable}, so R was given a copy of the cells"
        effect: Effect = "shown" if dataset.declared.kind == "user" else "incomplete"
        yield Check(dataset.name, READING, "file", "", OWN, r_name, reason=reason, effect=effect)
    if reading.failure:
        effect = "shown" if reading.timed_out else "incomplete"
        place = dataset.name, READING, "rows", "", OWN, r_name
        yield Check(*place, reason=reading.failure, effect=effect)
    yield from aspect_checks(dataset.name, reading.aspects, r_name)


def aspect_checks(dataset: str, aspects: Iterable[Aspect], r_name: str) -> Iterator[Check]:
    """The value of each is how many rows, names or cells differ, and none may."""
    for aspect in aspects:
        yield Check(
            *(dataset, READING, aspect.name, "", OWN, r_name),
            value=float(aspect.differing),
            expected=0.0,
            status="fail" if aspect.differing else "pass",
            effect="fail" if aspect.differing else "",
            reason=aspect.detail,
            cause=OTHER_READING if aspect.differing else "",
        )
