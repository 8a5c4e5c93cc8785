"""Turn the variables of a formula's terms into numbers, factors and recipes for the kept rows."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce

import numpy as np

from concordant.errors import InputError, unknown
from concordant.study import size_limits
from concordant.study.formula.arithmetic import computed
from concordant.study.formula.values import Value
from concordant.study.model import Factor, Floats, Formula, Integers, Variable
from concordant.study.recipe import Recipe, Step, columns_in, on_rows
from concordant.study.scales import occurring
from concordant.study.strata import number
from concordant.study.table import Mask
from concordant.study.values import ignores_case, is_logical, read_absent, read_predictor
from concordant.study.variables import Evaluator, as_factor, recipes_of
from concordant.study.wording import listing, normalised, quoted, written

Kept = Integers | slice


class Predictors:
    """The variables on every row. `absent` says which rows lack what."""

    def __init__(self, formula: Formula, evaluator: Evaluator) -> None:
        self.formula, self.columns, self.notes = formula, evaluator.columns, evaluator.scope.notes
        self.used = formula.variables
        self.values: dict[Variable, Value] = {
            variable: evaluator.by_row(variable.expression)
            for variable in (*self.used, *formula.removed)
            if variable.expression and not self._is_column(variable)
        }
        self.recipes = {
            v.name: recipes_of(each) for v, each in self.values.items() if v in self.used
        }
        self.offsets = {v: evaluator.by_row(v.expression) for v in formula.offsets if v.expression}
        for variable, value in self.offsets.items():
            if not value.is_numeric:
                raise InputError(f"{variable.name} must be a number for each row")
            self.recipes[variable.name] = {"": value.recipe}
        self.values |= self.offsets
        # A column that one term computes with is numeric in the others too.
        self.numeric = {
            name: self.columns.numeric[name]
            for recipes in self.recipes.values()
            for recipe in recipes.values()
            for name in columns_in(recipe)
        }
        self.read: dict[str, Floats | Factor] = {}
        self.absent: list[tuple[str, Mask | None]] = []
        wrapped = {variable.column for variable in self.used if variable.expression}
        for variable in self.used:
            if variable.expression and not self._is_column(variable):
                self.absent += evaluator.why_absent(variable, self.values[variable]).items()
                continue
            name = variable.column
            if name in self.numeric:
                self.read[name], gaps = self.numeric[name], self.columns.absent[name]
            else:
                table = self.columns.table_for(name)
                self.read[name], gaps = read_predictor(table, name, name in wrapped)
            self.absent.append((name, gaps))
            if isinstance(self.read[name], Factor):
                self.columns.categorical.add(name)
        if both := self.columns.categorical.intersection(self.columns.numeric):
            name = min(both)
            raise InputError(
                f"column '{name}' is used both by its labels and by its codes, and in R it can be "
                f'only one; write the label in quotes, as in {name} != "label"'
            )
        for variable in (*formula.offsets, *formula.removed):
            if variable in self.values:
                self.absent += evaluator.why_absent(variable, self.values[variable]).items()
            elif (name := variable.column) not in formula.ids:
                self.absent.append((name, read_absent(self.columns.table_for(name), name)))

    def _is_column(self, variable: Variable) -> bool:
        """Whether factor(x) is just the column's own levels. With a subset, it is R's."""
        name = variable.column
        return (
            variable.name == f"factor({name})" and name in self.columns and not self.formula.subset
        )

    def on_rows(
        self, kept: Kept, reference: Mapping[str, object]
    ) -> tuple[dict[str, Floats], dict[str, Factor], dict[str, dict[str, Recipe]]]:
        """Give a study's `numeric`, `factors` and `recipes`."""
        read = {name: each for name, each in self.read.items() if not isinstance(each, Factor)}
        numeric = {name: each[kept] for name, each in (read | self.numeric).items()}
        for name in self.numeric:
            if self.columns.absent[name] is not None:  # then an ifelse passes over what is missing
                numeric[name] = np.nan_to_num(numeric[name])
        factors, recipes = {}, {}
        for variable in self.used:
            if variable.expression and variable.name in self.read:
                raise InputError(
                    f"two terms would both be named '{variable.name}'; rename a column"
                )
            if variable.expression and variable in self.values:
                self._require_finite(variable, kept)
                if own := self.recipes[variable.name]:
                    recipes[variable.name] = {end: on_rows(r, kept) for end, r in own.items()}
            if factor := self._factor(variable, kept):
                if len(factor.levels) == 1:
                    only = quoted(factor.levels[0])
                    raise InputError(f"the factor '{variable.column}' has only the level {only}")
                level = reference.get(variable.column)
                factors[variable.name] = self._with_reference(variable, factor, level)
        for name in reference:
            if name not in (known := [v.column for v in self.used if v.name in factors]):
                if name in numeric:
                    raise InputError(
                        f"'{name}' is numeric; for a reference level write factor({name})"
                    )
                raise InputError(f"--reference names an {unknown('factor', name, known)}")
        return numeric, factors, recipes

    def offset(self, kept: Kept) -> Recipe | None:
        """Give the sum of the offsets, if there are any."""
        for variable in self.offsets:
            self._require_finite(variable, kept)
        parts = [on_rows(value.recipe, kept) for value in self.offsets.values()]
        return reduce(lambda a, b: Step("+", (a, b)), parts) if parts else None

    def _factor(self, variable: Variable, kept: Kept) -> Factor | None:
        if variable.expression and variable in self.values:
            if (value := self.values[variable]).kind in ("number", "basis"):
                return None
            factor = as_factor(value)
            if value.kind == "text":
                return occurring(factor, kept)
            factor = replace(factor, codes=factor.codes[kept])
            found = occurring(factor, slice(None)).levels
            if not factor.logical and (empty := [n for n in factor.levels if n not in found]):
                self.notes.append(
                    f"no row in use has {listing(empty)} in {variable.name}; as in R, an empty "
                    "level still counts, so a coefficient cannot be estimated"
                )
            return factor
        name = variable.column
        if isinstance(values := self.read[name], Factor):
            return occurring(values, kept)
        if not self.formula.of_matrix and is_logical(self.columns.table_for(name), name):
            return as_factor(Value(values[kept], "logical"))
        if variable.expression is None:
            return None
        codes, distinct = number(values[kept])
        size_limits.require_within(
            len(distinct), size_limits.MAX_TERMS, f"levels in column '{name}'"
        )
        return Factor(codes, tuple(map(written, distinct)), ordered=True)

    def _with_reference(self, variable: Variable, factor: Factor, level: object) -> Factor:
        if level is None:
            return factor
        name, wanted = variable.column, normalised(written(level))
        if name not in self.columns:
            raise InputError(f"--reference takes a column; put {name} in relevel()")
        any_case = factor.logical or ignores_case(self.columns.table_for(name), factor.levels)
        for position, known in enumerate(factor.levels):
            if known == wanted or (any_case and known.lower() == wanted.lower()):
                return replace(factor, reference=position)
        raise InputError(f"in '{name}', {unknown('reference level', wanted, factor.levels)}")

    def _require_finite(self, variable: Variable, kept: Kept) -> None:
        value = self.values[variable]
        outside = value.undefined | ~np.isfinite(value.data)
        for recipe in value.columns.values():
            outside |= ~np.isfinite(computed(recipe, self.numeric))
        if (outside := outside[kept]).any():
            row = row_in_table(kept, outside)
            cells = [self.columns.table.cell(n, row) for n in variable.columns if n in self.columns]
            raise InputError(f"{' and '.join(cells)}, where {variable.name} is not a finite number")


def row_in_table(kept: Kept, faulty: Mask) -> int:
    """Find the first faulty one of the kept rows among all the table's rows."""
    return int(faulty.argmax() if isinstance(kept, slice) else kept[faulty.argmax()])
