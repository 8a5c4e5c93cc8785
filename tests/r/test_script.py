"""The script of a dataset: R reads the file and the formula itself, and an auditor can rerun it."""

import gzip
import random
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from drawn_formulas import draw, invented_frame
from small_study import CLEAN, FORMULA, FRAME

from concordant.errors import InputError
from concordant.runners.r import probe, script, session
from concordant.runners.r.model import checked
from concordant.spec.outcome import ScriptPart

CODED = FRAME.assign(sick=[1, 2, 1, 2, 2], town=[1, 2, 2, 2, 1], dose=FRAME["dose"].fillna(99))
LABELS = {
    "sick": {1: "Case", 2: "Control"},
    "town": {1: "Köln", 2: "Bonn"},
    "dose": {99: "unknown"},
}


def text(content, encoding="utf-8"):
    return lambda path: path.write_bytes(content.encode(encoding))


def by_r(path):
    code = """
        d <- data.frame(id = c("01", "01", "1", "1", "1"), sick = c(1, 0, 1, 0, 0) == 1,
                        dose = c(0.1, 0, 12.25, NA, -3))
        d$town <- ordered(c("b", "a", "a", "c", "b"), c("unused", "c", "b", "a"))
        saveRDS(d, commandArgs(TRUE))"""
    path.with_suffix(".R").write_text(code)
    subprocess.run(["Rscript", path.with_suffix(".R"), path], check=True)


def merged(path):
    FRAME.to_excel(path, index=False)
    workbook = openpyxl.load_workbook(path)
    workbook.active.merge_cells("A4:A6")
    workbook.save(path)


SINGLE = FRAME.astype({"dose": "float32"})
READABLE = {
    "decimal commas.csv": (text(CLEAN.replace(",", ";").replace(".", ",")), {}),
    "byte-order mark.csv": (text("\ufeff" + CLEAN), {}),
    "Windows.csv": (text(CLEAN.replace("\n", "\r\n"), "cp1252"), {"encoding": "cp1252"}),
    "UTF-16.txt": (text(CLEAN.replace(",", "\t"), "utf-16"), {"encoding": "utf-16"}),
    "old Mac.csv": (text(CLEAN.replace("\n", "\r")), {}),
    "empty rows.csv": (text(CLEAN.replace("\n", "\n\n,,,\n  \n")), {}),
    "title.csv": (text('"Trial 7,\nfinal"\n\n' + CLEAN), {}),
    "spaces.csv": (text(CLEAN.replace(",", " ,\xa0")), {}),
    "aligned.txt": (text(CLEAN.replace(",,", ",NA,").replace(",", "   ")), {}),
    "own code.csv": (text(CLEAN.replace(",,", ",-9,")), {"missing": ("dose=-9",)}),
    "notes.csv": (text(CLEAN.replace("\n", ',"a ""note"",\nbroken"\n').strip()), {}),
    "capitals.csv": (text(CLEAN.replace("dose", "DOSE").replace("\n1,0,-", "\n1.0,0,-")), {}),
    "spellings.csv": (
        text(CLEAN.replace("-3,Köln", "-3,KO\u0308LN")),
        {"letter_case": {"town": "ignore"}},
    ),
    "words.csv": (lambda p: FRAME.assign(sick=["Yes", "no", "yes", "No", "no"]).to_csv(p), {}),
    "other case.csv": (text(CLEAN), {"case": "0", "reference": {"town": "Köln"}}),
    "compressed.csv.gz": (lambda path: path.write_bytes(gzip.compress(CLEAN.encode())), {}),
    "a.xlsx": (lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1), {}),
    "a.parquet": (SINGLE.astype({"town": pd.CategoricalDtype(["Köln", "Bonn"])}).to_parquet, {}),
    "a.dta": (lambda path: SINGLE.to_stata(path, version=118), {}),
    "a.xpt": (lambda path: pyreadstat.write_xport(FRAME, path), {}),
    "a.sas7bdat": (lambda path: pyreadstat.write_sas7bdat(FRAME, path), {}),
    "labels.sav": (
        lambda p: pyreadstat.write_sav(CODED, p, variable_value_labels=LABELS),
        {"missing": ("99",)},
    ),
    "a.rds": (by_r, {}),
}
UNREADABLE = {
    "merged.xlsx": (merged, {}),
    "inches.csv": (text(CLEAN.replace("\n", ',5" nail\n')), {}),
    "long ids.parquet": (FRAME.assign(id=2**60 + np.array([0, 0, 1, 1, 1])).to_parquet, {}),
    "dates.sav": (
        lambda path: pyreadstat.write_sav(
            CODED.assign(dose=pd.date_range("2020-01-01", periods=5)),
            path,
            variable_value_labels={name: LABELS[name] for name in ("sick", "town")},
        ),
        {},
    ),
}


def assert_same_reading(outcome):
    assert outcome.reading.failure == ""
    assert [aspect for aspect in outcome.reading.aspects if aspect.differing] == []
    assert {"rows", "strata", "response", "terms", "design"} <= {
        a.name for a in outcome.reading.aspects
    }
    assert outcome.state != "failed", outcome.reason


def rerun(outcome, folder, *file, name="study"):
    """What Rscript prints, in the C locale, as {(quantity, term): value}."""
    (folder / "script.R").write_text(script.whole_script(name, outcome.script))
    printed = subprocess.run(
        ["env", "LC_ALL=C", "Rscript", folder / "script.R", *file],
        cwd=folder,
        capture_output=True,
        check=True,
    ).stdout.decode()
    rows = (line.split("\t") for line in printed.splitlines())
    return {(row[1], row[2]): float(row[3]) for row in rows if row[4] != "skipped"}


@pytest.mark.parametrize("name", READABLE | UNREADABLE)
def test_r_reads_each_kind_of_file_or_says_that_it_cannot(ask, tmp_path, name):
    write, options = (READABLE | UNREADABLE)[name]
    write(tmp_path / name)
    outcome = ask("clogit", FORMULA, tmp_path / name, **options)
    assert_same_reading(outcome)
    assert bool(outcome.reading.unreadable) == (name in UNREADABLE)
    code = script.whole_script("", outcome.script)
    assert str(tmp_path) not in code and "12.25" not in code and '"01"' not in code


WIDE = {"site": list("wxyz"), "a": ["y", "y", "n", "n"], "b": list("ynyn"), "n": [4, 11, 8, 7]}


@pytest.mark.parametrize("formula", ["case ~ out + strata(pair)", "case ~ out + strata(site)"])
def test_a_wide_file_with_counts(ask, formula):
    outcome = ask("mcnemar", formula, WIDE, wide={"out": ("a", "b")}, count="n")
    assert_same_reading(outcome)
    assert outcome.values["odds_ratio"] == pytest.approx(11 / 8)


@pytest.mark.parametrize(("counts", "ratio"), [("pairs", 11 / 8), ("subjects", 4 * 7 / (11 * 8))])
def test_a_bare_table(ask, counts, ratio):
    outcome = ask("cmh", "", "", table=(4, 11, 8, 7), table_counts=counts)
    assert_same_reading(outcome)
    assert outcome.values["odds_ratio"] == pytest.approx(ratio)


def test_r_reads_drawn_formulas_as_concordant_does(ask):
    generator, frame, compared = random.Random(2), invented_frame(), 0
    frame["times"] = [generator.choice([0, 1, 1, 2]) for _ in range(len(frame))]
    for number in range(60):
        formula = f"y ~ {draw(generator, 'side')} + strata(s)"
        options = {
            "subset": draw(generator, "subset") or None,
            "count": [None, "times"][number % 2],
        }
        try:
            outcome = ask("clogit", formula, frame, **options)
        except InputError:
            continue
        assert not outcome.reading.differs and outcome.state != "failed", (formula, options)
        compared += 1
    assert compared > 45


def test_rscript_prints_the_same_numbers_and_text_stays_text(ask, tmp_path):
    attack = "\"); file.create('run') #\\ {} é"
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "set": np.arange(120) // 3,
            "case": np.tile([1, 0, 0], 40),
            attack: random.choice(["a:b", attack], 120),
            "file": random.uniform(1, 9, 120),
        }
    )
    path = tmp_path / "my é.xlsx"
    frame.to_excel(path, sheet_name="\"); stop('", index=False)
    formula = f"case ~ `{attack}` * log(file) + strata(set)"
    outcome = ask("clogit", formula, path, reference={attack: "a:b"})
    assert_same_reading(outcome)
    printed = rerun(outcome, tmp_path, path, name=f"\n{attack}")
    for quantity, value in outcome.values.items():
        numbers = [number for (name, _), number in printed.items() if name == quantity]
        assert numbers == (list(value.values()) if isinstance(value, dict) else [value])
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("y ~ log(file.create('run'))", "file.create is not allowed"),
        ("y ~ 'file.create'('run')", "file.create is not allowed"),
        ("y ~ base::file.create('run')", "file.create is not allowed"),
        ("y ~ utils::log(x)", "utils::log is not allowed"),
        ("y ~ (log)(x)", "(log) is not allowed"),
        ("y ~ log(x <- 1)", "<- is not allowed"),
        ("y ~ log(x, file.create)", "'file.create' is not a column"),
    ],
)
def test_r_checks_its_own_parse_before_it_evaluates_anything(formula, cause):
    part = ScriptPart(0, f"data <- data.frame(x = 1, y = 1); eval({checked(formula)}[[3]], data)")
    code = "".join(each.code for each in (*script.shared_parts(part), part))
    result = session.current(probe.r_home()).evaluate(code, "", 60)
    assert result["error"][0].startswith(cause)


def test_a_script_holds_only_the_shared_functions_that_it_uses(ask):
    code = script.whole_script(
        "", ask("mcnemar", "", "", table=(1, 2, 3, 4), table_counts="pairs").script
    )
    assert "paired_table <- " in code and "stratum_tables <- " not in code


def test_no_script_reaches_into_a_package():
    for path in script.SCRIPTS.rglob("*.R"):
        assert not any(word in path.read_text() for word in (":::", ".Call(", "body(")), path
