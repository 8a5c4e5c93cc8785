"""Write quantities.md from the methods' definitions: `python docs/write_quantities.py`."""

from collections.abc import Iterator
from pathlib import Path

from concordant.methods.catalogue import build_catalogue
from concordant.spec.method import Definition, Quantity

PAGE = Path(__file__).with_name("quantities.md")
INTRODUCTION = """\
# Quantities

A quantity is a named number that a method gives. An [implementation](testing-an-implementation.md)
returns its numbers under these names. It must give at least one of a method's main quantities,
which are in **bold**, and may give any of the others.

Some quantities exist only for some studies, and are listed under that condition. A *small* study
has at most 2,000 rows, 20,000 subjects and 12 terms. If you declare a
[convention](methods.md#conventions), the number that you give under one name is judged as another
quantity.

`python docs/write_quantities.py` writes this page from the methods' definitions.
"""

# When a quantity is asked for, by its `needs`. A key METHOD.NEEDS overrides the plain one.
CONDITIONS = {
    "with_terms": "the model has a predictor",
    "small": "the study is small",
    "small_with_several_terms": "the study is small and its formula has several terms",
    "profiled": "the study is small and its errors are not robust",
    "small_and_unpenalised": "the study is small and there is no Firth's penalty",
    "small_with_likelihood_ratios": "the study is small, with no penalty or robust errors",
    "contrasts": "you name contrasts",
    "curves": "the formula has a spline",
    "robust": "the errors are robust",
    "clustered": "the formula has `cluster()`",
    "general": "the table is small enough for the general test",
    "general_df": "the general test applies and the response is not a label",
    "binary": "the tables are 2×2",
    "large_binary_strata": "there are 2 to 200 tables, all 2×2 and not all pairs",
    "cmh.ordered": "both variables are ordered",
    "ordered_response": "the response is ordered",
    "ranked": "the response is ordered and is not a label",
    "exact": "the study is within the [size limit](methods.md#size-limits) of the exact test",
    "approximate": "the study is past that limit",
    "pairs": "the strata are pairs",
    "has a margin": "`mu` is not 0",
    "exact_with_zeros": "there are at most 1,000 pairs, zeros included",
    "exact_margin": "`mu` is not 0 and there are at most 1,000 pairs",
    "averaged": "there are at most 20,000 distinct differences",
    "normal_limits": "there are over 1,000 pairs, with at most 20,000 distinct differences",
    "ordered": "the categories are ordered",
}


def page() -> str:
    sections = ("\n".join(_section(method.definition)) for method in build_catalogue().values())
    return "\n".join([INTRODUCTION, *sections])


def _section(definition: Definition) -> Iterator[str]:
    yield f"## {definition.name}\n\n{definition.title}: {definition.formula}."
    copies = {name for name, quantity in definition.quantities.items() if quantity.is_copy}
    groups: dict[str, list[Quantity]] = {}
    for quantity in (each for each in definition.quantities.values() if not each.is_copy):
        groups.setdefault(_condition(definition.name, quantity), []).append(quantity)
    for condition, quantities in sorted(groups.items(), key=lambda group: bool(group[0])):
        if condition:
            yield f"\nIf {condition}:"
        yield "\n| Quantity | Meaning | One value for each |\n| --- | --- | --- |"
        for each in quantities:
            name = f"**`{each.name}`**" if each.headline else f"`{each.name}`"
            yield _row(name, each.meaning, each.per)
    if definition.conventions:
        yield "\n| Convention | Meaning | It judges your |\n| --- | --- | --- |"
    for convention in definition.conventions:
        pairs = convention.renames.items()
        renames = [f"`{given}` as `{meant}`" for given, meant in pairs if meant not in copies]
        if copied := [
            f"`{given}` as `{meant}`"
            for given, meant in pairs
            if given not in copies and meant in copies
        ]:
            renames.append(f"{copied[0]}, and {len(copied) - 1} more with that prefix")
        yield _row(f"`{convention.name}`", convention.meaning, ", ".join(renames))
    if definition.aliases:
        yield "\nA [table of results](testing-an-implementation.md#tables-of-results) may use these"
        yield "names too. Where one name has several meanings, the rest of the table decides."
        yield "\n| Quantity | Also printed as | If the table lists |\n| --- | --- | --- |"
    for alias in definition.aliases:
        names = ", ".join(f"`{name}`" for name in alias.names)
        yield _row(f"`{alias.quantity}`", names, alias.beside and f"`{alias.beside}`")
    yield ""


def _condition(method: str, quantity: Quantity) -> str:
    """Say when a quantity is asked for, or nothing if it always is."""
    needs = quantity.needs
    parts = [CONDITIONS.get(f"{method}.{needs}") or CONDITIONS.get(needs, needs)]
    if quantity.asked_by:
        parts.append(f"you ask for `{quantity.asked_by}` or a printed figure names the quantity")
    elif quantity.only_if_published:
        parts.append("a printed figure names the quantity")
    return ", and ".join(filter(None, parts))


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
