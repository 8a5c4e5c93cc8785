"""The parts of a script that read a study: its file, its formula, and the rows that it keeps.

They leave these variables for the methods. Those after `.kept` have only the rows in use.

    formula, data    for a routine that takes a formula
    .kept            which rows of `data` are in use
    frame, design    R's model frame, and its design matrix without intercept or strata
    response         1 for a case and 0 for a control, where it is a label
    stratum          1, 2, ... in the order in which they first occur
    offset, cluster  if the formula has them; clusters are numbered as strata are
    count, stratum_count, and any other role, with a value for each row
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from concordant.runners.r.columns import Column
from concordant.runners.r.reading import Unreadable, file_statements
from concordant.runners.r.script import FILE, MODEL
from concordant.runners.r.syntax import r_call, r_key, r_string, r_value
from concordant.spec.outcome import ScriptPart
from concordant.study import vocabulary, wide
from concordant.study.choices import with_choices
from concordant.study.column_roles import ROLES
from concordant.study.expression import Call, Name, names_in, walk
from concordant.study.formula import columns_of, predictors
from concordant.study.model import Factor, Formula, Study
from concordant.study.source import Source
from concordant.study.table import RawTable, Text
from concordant.study.wording import written

# These take knots, centres or cuts from the whole column.
_SUMMARY = re.compile(
    r"\b(scale|mean|min|max|range|sum|median|sd|var|IQR|quantile|poly|[nb]s|cut)\b\s*\("
)


def file_parts(source: Source, study: Study, table: RawTable, note: str = "") -> list[ScriptPart]:
    """Return the parts that read a file, whose wanted columns are in `table`."""
    if table.layout and not all(_is_id(study, name) for name in table.layout.dates):
        raise Unreadable("readxl gives a workbook's dates as numbers of days")
    reader = [f"# The file{note}", *file_statements(source.path, table)]
    lines: list[str] = []
    if source.wide:
        long = wide.lengthen(table, study.formula, source.wide)
        lines += _lengthened(source, study.formula, table, long)
        assert table.layout is not None
        single = [name for name, both in source.wide.items() if set(both) <= {*table.layout.single}]
        layout = replace(table.layout, single=(*table.layout.single, *single))
        used = {
            name: each
            for name, each in long.columns.items()
            if _is_used(source, study.formula, name)
        }
        table = replace(long, columns=used, layout=layout)
    columns = {name: _column(source, study, table, name) for name in table.columns}
    recoding: list[str] = []
    for name, column in columns.items():
        if name in table.made_up:
            continue
        if name == study.formula.label and not study.why_no_label:
            statements, recoding = column.as_label(_case(source, study, column))
            lines += statements
        else:
            lines += _converted(study, column)
    if "empty" in study.left_out:
        lines.append("data <- data[rowSums(!is.na(data)) > 0, ]  # empty rows")
    references = {name: columns[name].level(level) for name, level in source.reference.items()}
    declared = {name for name, column in columns.items() if column.declares_levels}
    lines += ["", *_model(study, study.role_columns, recoding, references, declared)]
    return [_part(FILE, reader), _part(MODEL, lines)]


def table_parts(source: Source, study: Study) -> list[ScriptPart]:
    """Return the part that lays out a bare 2×2 table, which needs no file."""
    formula = study.formula
    names = r_value([formula.label, *predictors(formula), *formula.strata, ".n"])
    counts = r_value(source.table)
    if source.table_counts == "pairs":
        what, role = (
            "pairs: both exposed, the case only, the control only, neither",
            "stratum_count",
        )
        columns = f"c(1, 0), c(1, 1, 1, 0, 0, 1, 0, 0), rep(1:4, each = 2), rep({counts}, each = 2)"
    else:
        what, role = "subjects: exposed cases and controls, then unexposed ones", "count"
        columns = f"c(1, 0), c(1, 1, 0, 0), 1, {counts}"
    lines = [
        f"# The table counts {what}.",
        f"data <- data.frame({columns})",
        f"names(data) <- {names}",
    ]
    return [_part(MODEL, [*lines, "", *_model(study, {role: ".n"}, [], {}, set())])]


def _part(stage: int, lines: list[str]) -> ScriptPart:
    return ScriptPart(stage, "\n".join(lines).strip() + "\n")


def _lengthened(source: Source, formula: Formula, table: RawTable, long: RawTable) -> Iterator[str]:
    yield "# A row of the file is a pair, and becomes a row for each member."
    yield "wide <- data"
    yield "pair <- rep(seq_len(nrow(wide)), each = 2)"
    yield "member <- pair + c(0, nrow(wide))"
    kept = [n for n in table.columns if n not in source.wide and _is_used(source, formula, n)]
    yield (
        f"data <- wide[pair, {r_value(kept)}, drop = FALSE]"
        if kept
        else "data <- data.frame(pair)[0]"
    )
    for name, (first, second) in source.wide.items():
        yield f"data${r_key(name)} <- c(wide${r_key(first)}, wide${r_key(second)})[member]"
    if "." in formula.r_text:
        yield f"data <- data[{r_value([*source.wide, *kept])}]"
    for name in sorted(long.made_up):
        yield f"data${r_key(name)} <- {'pair' if name in formula.strata else 'c(1, 0)'}"


def _is_used(source: Source, formula: Formula, name: str) -> bool:
    """A member's own column in a wide file is of no further use, unless the formula names it."""
    is_member = any(name in both for both in source.wide.values())
    return not is_member or name in (*columns_of(formula).names, *source.role_columns.values())


def _is_id(study: Study, name: str) -> bool:
    formula = study.formula
    offsets = [column for each in formula.offsets for column in each.columns]
    others = (*predictors(formula), *offsets, *_subset_columns(formula))
    return name in formula.ids and name not in others


def _subset_columns(formula: Formula) -> list[str]:
    return names_in(formula.subset.condition) if formula.subset else []


def _column(source: Source, study: Study, table: RawTable, name: str) -> Column:
    letter_case = source.letter_case.get(name)
    ids = name in (*study.formula.ids, *study.formula.joined_ids)
    return Column(with_choices(table, name, list(table.columns), letter_case, ids=ids), name)


def _case(source: Source, study: Study, column: Column) -> str | None:
    """Name the case by its value label or by its code, whichever the subset uses."""
    is_chosen = column.labelled and column.name in _subset_columns(study.formula)
    if not is_chosen or not study.label.any():
        return source.case
    if column.name in study.categorical:
        return study.case_value
    assert isinstance(column.values, Text) and column.values.codes is not None
    return written(column.values.codes[study.source_rows.kept][study.label.argmax()])


def _converted(study: Study, column: Column) -> list[str]:
    formula, name, code = study.formula, column.name, column.code
    if _is_id(study, name):
        return [*column.as_ids(), f"{code} <- match({code}, unique({code}), incomparables = NA)"]
    if name in study.role_columns.values():
        return column.as_numbers()
    # Value labels stand for their codes, unless the formula takes the column as categories.
    as_levels = name == formula.label or name in study.categorical
    lines = column.as_predictor(
        numbers=name in study.numeric or (column.labelled and not as_levels)
    )
    if name in study.categorical and not column.declares_levels and _is_relevelled(formula, name):
        lines.append(f"{code} <- as.factor({code})")
    return lines


def _is_relevelled(formula: Formula, name: str) -> bool:
    """Whether relevel() gets the column itself, which R refuses while it is text."""
    trees = (each.expression for each in (*formula.variables, *formula.removed) if each.expression)
    calls = (node for tree in trees for node in walk(tree) if isinstance(node, Call))
    arguments = (each for call in calls if call.function == "relevel" for each in call.arguments)
    return any(isinstance(each, Name) and each.name == name for each in arguments)


def _model(
    study: Study,
    roles: dict[str, str],
    recoding: list[str],
    references: Mapping[str, object],
    declared: set[str],
) -> Iterator[str]:
    formula = study.formula
    yield "# The formula, and the rows that it uses"
    yield "library(survival)"
    if re.search(r"\b[nb]s\s*\(", formula.r_text):
        yield "library(splines)"
    yield f"formula <- {checked(formula.r_text)}"
    yield "formula <- as.formula(formula, env = new.env())"
    for role in ROLES:
        if role in roles:
            yield f".{role} <- data${r_key(roles[role])}"
        elif ROLES[role].counts_subjects:
            yield f".{role} <- rep(1, nrow(data))"
    counted = any(ROLES[role].counts_subjects for role in roles)

    def evaluated(code: str, text: str) -> str:
        return (
            f"over_subjects(function(data) {code})" if counted and _SUMMARY.search(text) else code
        )

    conditions = ["complete.cases(frame)"]
    if formula.subset:
        yield f"condition <- {checked(formula.subset.r_text)}"
        yield f"in_subset <- {evaluated('eval(condition, data)', formula.subset.r_text)}"
        conditions.append("in_subset %in% TRUE")
    yield from recoding
    for role, name in roles.items():
        if "." in formula.r_text and name not in columns_of(replace(formula, subset=None)).names:
            yield f"data${r_key(name)} <- NULL  # so that a dot in the formula leaves it out"
        conditions.append(f"!is.na(.{role})" + f" & .{role} != 0" * ROLES[role].leaves_out_zero)
    frame = (
        f"frame <- {evaluated('model.frame(formula, data, na.action = na.pass)', formula.r_text)}"
    )
    yield frame
    yield f".kept <- {' & '.join(conditions)}"
    if levels := list(_levels(study, references, declared)):
        yield from (*levels, frame)
    yield "frame <- frame[.kept, , drop = FALSE]"
    yield (
        "response <- as.numeric(factor(frame[[1]]))"
        if isinstance(study.response, Factor)
        else "response <- as.numeric(frame[[1]])"
    )
    yield "stratum <- stratum_numbers(frame)"
    yield "design <- design_matrix(frame)"
    if formula.offsets:
        yield "offset <- model.offset(frame)"
    if formula.cluster:
        yield "cluster <- cluster_numbers(frame)"
    for role in ROLES:
        if role in roles or ROLES[role].counts_subjects:
            yield f"{role} <- .{role}[.kept]"


def _levels(study: Study, references: Mapping[str, object], declared: set[str]) -> Iterator[str]:
    """Drop the levels that no row in use has, and apply the user's reference levels."""
    formula, wrapped = study.formula, {}
    for variable in formula.variables:
        factor, name = study.factors.get(variable.name), variable.column
        code = f"data${r_key(name)}"
        if factor is None or (variable.expression and name == variable.name):
            continue
        is_column = not variable.expression or (
            variable.name == f"factor({name})" and not formula.subset
        )
        if is_column and not factor.logical and (study.left_out or name in declared):
            yield f"{code}[!{code} %in% {code}[.kept]] <- NA  # a level with no row is no level"
            if not variable.expression:
                yield f"{code} <- factor({code})"
        if name in references and variable.expression:
            wrapped[name] = references[name]
        elif name in references:
            yield f"{code} <- with_reference({code}, {r_value(references[name])})"
    if wrapped:
        yield f"references <- {r_value(wrapped, as_list=True)}  # for factor() in the formula"
        yield "environment(formula)$factor <- environment(formula)$as.factor <- function(x, ...) {"
        yield "  with_reference(factor(x, ...), references[[deparse1(substitute(x))]])"
        yield "}"


def checked(text: str) -> str:
    """Write the call that parses the text. It lists the allowed names that the text holds."""
    words = set(re.findall(r"[A-Za-z][\w.]*", text))
    signs = [sign for sign in vocabulary.OPERATORS if sign in text.replace("**", "*^")]
    allowed = {
        "functions": [*signs, *(name for name in vocabulary.FUNCTIONS if name in words)],
        "packages": [name for name in vocabulary.PACKAGES if name in words],
        "constants": [name for name in vocabulary.CONSTANTS if name in words]
        + ["."] * ("." in text),
    }
    arguments = (f"{name} = {r_value(names)}" for name, names in allowed.items() if names)
    return r_call("checked", r_string(text), *arguments)
