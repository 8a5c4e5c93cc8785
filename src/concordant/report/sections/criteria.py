"""The criteria by which the run was judged."""

from itertools import compress

from concordant.judge.digits import rule_in_words
from concordant.report.model import Block, Bullets, Cell, Column, Heading, Paragraph, Table, facts
from concordant.report.run import JudgedRun
from concordant.report.text import sentence
from concordant.spec.declarations import Implementation
from concordant.spec.method import OWN
from concordant.spec.rules import Criteria

_OUTCOMES: list[list[Cell]] = [
    ["Agrees with the witness, or both say that there is no answer", "pass", "no effect"],
    ["Disagrees, crashes, hangs, or omits a quantity that it gives elsewhere", "fail", "fail"],
    ["Disagrees as a known failure, and no worse, or as a declared deviation", "fail", "shown"],
    ["Declines most of a method's datasets, or gives no main quantity", "", "incomplete"],
    [
        "R or a printed figure is wrong, and the oracle sides with the implementation",
        "reference fault",
        "shown",
    ],
    [
        "R is within the tolerance that its documentation or source gives",
        "reference fault",
        "shown",
    ],
    ["R reads other rows, strata, terms or cells, whatever the oracle says", "fail", "fail"],
    ["R cannot read a study's file, so checks a copy of its cells", "not run", "shown"],
    ["Past the oracle's limits, no R routine gives a minor quantity", "not run", "shown"],
    [
        "The pinned R is wrong on a built-in dataset that does not declare it",
        "reference fault",
        "incomplete",
    ],
    ["R is needed and missing, or the script that calls it fails", "not run", "incomplete"],
    ["A witness is past its stated limit, and another one judged", "not run", "shown"],
    [
        "Differs from R (even within its tolerance), a figure or an identity; the oracle is silent",
        "not run",
        "incomplete",
    ],
    ["A user's own method differs from R, and has no oracle", "fail", "fail"],
    ["Neither it nor R gives any finite number on a dataset", "pass", "incomplete"],
    ["concordant itself crashed, or a job was lost", "not run", "incomplete"],
    ["No witness judged any other quantity, or a planted fault survived", "", "incomplete"],
]


def criteria(run: JudgedRun) -> list[Block]:
    declared, default = run.evidence.criteria, Criteria()
    rows: list[list[Cell]] = [
        ["Significant digits against each witness", f"{declared.digits:g}", f"{default.digits:g}"],
        [
            f"Significant digits of {OWN} against the oracle, on the built-in corpus",
            f"{declared.oracle_digits:g}",
            f"{default.oracle_digits:g}",
        ],
        [
            f"Significant digits of {OWN} against the oracle, on a user's study",
            f"{declared.study_digits:g}",
            f"{default.study_digits:g}",
        ],
        ["Published and submitted figures", "as printed", "as printed"],
    ]
    # Only the criteria that this run had a use for.
    applies = True, run.has_corpus, bool(run.studies), any(c.printed for c in run.checks)
    rows = list(compress(rows, applies))
    blocks: list[Block] = [
        Table([Column("Criterion", 4), Column("Declared"), Column("Default")], rows),
    ]
    if departures := run.judgement.departures:
        blocks += [
            Heading("Departures from the defaults", minor=True),
            Bullets([*map(sentence, departures)]),
        ]
    for implementation in run.evidence.implementations:
        blocks += _declarations(implementation, declared)
    return [
        *blocks,
        Heading("How digits are counted", minor=True),
        Bullets(rule_in_words(run.evidence.rules)),
        Heading("From checks to the verdict", minor=True),
        Table([Column("Situation", 5), Column("Check", 1.1), Column("Verdict")], _OUTCOMES),
        Paragraph("Fail outranks incomplete. A run with no checks is never a pass.", "small"),
    ]


def _declarations(implementation: Implementation, declared: Criteria) -> list[Block]:
    conventions = implementation.conventions.items()
    deviations = (
        f"{' '.join(filter(None, (d.dataset, d.method, d.quantity))) or 'any check'}: {d.reason}"
        for d in implementation.deviations
    )
    usual = "those that it prints" if implementation.kind == "results" else f"{declared.digits:g}"
    role = (
        "decides the verdict" if implementation.gating else "surveyed; does not affect the verdict"
    )
    return [
        Heading(f"Declared for {implementation.name}", minor=True),
        facts(
            ("Role", role),
            ("Source", " ".join(implementation.command) or implementation.path),
            ("Digits required", implementation.digits_in_words or usual),
            ("Reason", implementation.reason),
            ("Conventions", "; ".join(f"{m}: {', '.join(names)}" for m, names in conventions)),
            ("Known deviations", "\n".join(deviations)),
        ),
    ]
