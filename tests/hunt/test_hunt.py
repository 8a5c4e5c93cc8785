"""The hunt as a user meets it: what it finds, what it saves, and what it refuses."""

import os
import subprocess
import sys

import pytest
from by_name import METHODS, against_oracle, open_implementation, requests_for, run_oracle

from concordant.cli.environment import CONCORDANT
from concordant.errors import InputError
from concordant.hunt import search
from concordant.hunt.generated import GeneratedStudy
from concordant.hunt.search import hunt
from concordant.methods.mcnemar import own as own_mcnemar
from concordant.plan.corpus import corpus_datasets
from concordant.spec.declarations import Deviation, Implementation, KnownCause
from concordant.study.read import read_study

MCNEMAR = """
def mcnemar(table):
    b, c = float(table[0][1]), float(table[1][0])
    if b + c == 0:
        raise ValueError("no discordant pairs")
    return {{"statistic": {statistic}}}
"""
RIGHT = "(b - c) ** 2 / (b + c)"
WRONG_FROM_17 = f"{RIGHT} + (b >= 17)"
CORRECTED = "max(abs(b - c) - 1, 0) ** 2 / (b + c)"


def plugin(folder, statistic, **settings):
    (folder / "mine.py").write_text(MCNEMAR.format(statistic=statistic))
    return Implementation("mine", path=str(folder / "mine.py"), **settings)


def findings_in(implementation, folder, methods=(), seconds=1.0):
    return hunt(implementation, METHODS, methods, 1, seconds, folder / "found", lambda text: None)


def reproduce(finding):
    script = [sys.executable, finding.folder / "reproduce.py"]
    return subprocess.run(script, capture_output=True, text=True, cwd=finding.folder)


def test_a_finding_is_minimal_joins_a_corpus_and_reproduces_until_it_is_fixed(tmp_path):
    implementation = plugin(tmp_path, WRONG_FROM_17)
    (finding,) = findings_in(implementation, tmp_path)
    assert (finding.folder / "data.csv").read_text() == "set,case,x1,repeats\n1,1,1,17\n1,0,0,17\n"

    (dataset,) = corpus_datasets(tmp_path / "found", METHODS)
    study = read_study(dataset.source)
    request = requests_for(study, dataset.methods)["mcnemar"]
    with open_implementation(implementation) as opened:
        outcome = opened.run(METHODS["mcnemar"], study, request)
    (check,) = against_oracle("mcnemar", request, outcome, run_oracle("mcnemar", study, request))
    assert (check.status, check.value, check.expected) == ("fail", 18, 17)

    assert "concordant" not in (finding.folder / "reproduce.py").read_text()
    shown = reproduce(finding)
    assert (shown.returncode, shown.stdout) == (1, "statistic is [18.0] and should be [17.0]\n")
    plugin(tmp_path, RIGHT)
    assert reproduce(finding).returncode == 0


def test_a_right_implementation_is_searched_and_leaves_nothing(tmp_path):
    said = []
    assert hunt(plugin(tmp_path, RIGHT), METHODS, (), 1, 0.3, tmp_path / "found", said.append) == []
    assert int(said[-1].split("mcnemar ")[1].rstrip(".")) >= 5
    assert not (tmp_path / "found").exists()


def test_an_undeclared_convention_is_diagnosed_and_a_declared_one_passes(tmp_path):
    (finding,) = findings_in(plugin(tmp_path, CORRECTED), tmp_path)
    assert "corrected_statistic" in finding.summary
    for declared in (
        {"conventions": {"mcnemar": ("continuity",)}},
        {"deviations": (Deviation("as intended", quantity="statistic"),)},
    ):
        assert findings_in(plugin(tmp_path, CORRECTED, **declared), tmp_path, seconds=0.3) == []


def test_a_crash_and_a_wrong_number_are_told_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "MAX_FINDINGS", 2)
    findings = findings_in(plugin(tmp_path, f"{WRONG_FROM_17} + 0 / c"), tmp_path, seconds=60)
    crash, wrong = sorted(findings, key=lambda finding: finding.quantities)
    assert "ZeroDivisionError" in crash.summary
    assert "ZeroDivisionError" in reproduce(crash).stderr
    assert wrong.quantities == ("statistic",)


def test_rounding_does_not_hide_a_graver_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "MAX_FINDINGS", 1)
    statistic = f"float('%.6g' % ({RIGHT})) * (-1 if b + c > 1000 else 1)"
    *_, last = findings_in(plugin(tmp_path, statistic), tmp_path, seconds=60)
    assert "opposite sign" in last.summary


@pytest.mark.parametrize(
    "declared",
    [
        {"deviations": (Deviation("single precision"),)},
        {
            "known_failures": (
                KnownCause("mcnemar", "", "single precision", {"statistic": (1e-6,)}),
            )
        },
    ],
)
def test_it_says_what_the_declarations_hid(tmp_path, declared):
    said, rounded = [], plugin(tmp_path, f"{RIGHT} * (1 + 1e-6)", **declared)
    assert hunt(rounded, METHODS, (), 1, 0.01, tmp_path / "found", said.append) == []
    assert said[-2].startswith("Hidden on ")
    assert "single precision" in said[-2]
    assert "0, besides those hidden" in said[-1]


def test_a_command_gets_a_script_too(tmp_path):
    program = 'printf "quantity,term,value\\nsuccesses,,-1\\n" > "$0/answer.csv"'
    command = Implementation("sh", "command", command=("sh", "-c", program), methods=("binomial",))
    (finding,) = findings_in(command, tmp_path)
    shown = reproduce(finding)
    assert shown.returncode == 1
    assert shown.stdout.startswith("successes is [-1.0] and should be")


def test_concordant_itself_is_held_to_twelve_digits(tmp_path, monkeypatch):
    compute = own_mcnemar.compute

    def slightly_off(study, request):
        values = compute(study, request)
        return values | {"statistic": values["statistic"] * (1 + 1e-10)}

    monkeypatch.setattr(own_mcnemar, "compute", slightly_off)
    (finding,) = findings_in(None, tmp_path, ["mcnemar"])
    assert "12.00 are required" in finding.summary
    assert reproduce(finding).returncode == 0  # in a new process, where the fault is gone


def test_the_command_exits_1_and_a_seed_repeats(tmp_path):
    plugin(tmp_path, f"{RIGHT} + (b * c % 7 == 3)")
    for out in ("one", "two"):
        options = ["--implementation", "mine.py", "--seed", "5", "--seconds", "2", "--out", out]
        assert (
            subprocess.run([sys.executable, *CONCORDANT, "hunt", *options], cwd=tmp_path).returncode
            == 1
        )
    assert os.listdir(tmp_path / "one") == os.listdir(tmp_path / "two") != []
    assert sorted(os.listdir(tmp_path)) == ["mine.py", "one", "two"]


@pytest.mark.parametrize(
    ("methods", "seconds", "message"),
    [
        (["clogit"], 1, "cannot hunt in mine's clogit: not provided"),
        (["mcnemer"], 1, "did you mean 'mcnemar'"),
        ([], 0, "positive number of seconds"),
        ([], float("nan"), "positive number of seconds"),
    ],
)
def test_a_hunt_that_could_compare_nothing_is_bad_input(tmp_path, methods, seconds, message):
    with pytest.raises(InputError, match=message):
        findings_in(plugin(tmp_path, RIGHT), tmp_path, methods, seconds)


def test_an_implementation_that_declines_everything_earns_no_pass(tmp_path):
    (tmp_path / "mine.py").write_text("def mcnemar(table): raise NotImplementedError")
    with pytest.raises(InputError, match="gave no quantity"):
        findings_in(Implementation("mine", path=str(tmp_path / "mine.py")), tmp_path)


def test_a_specimen_drops_empty_rows_and_idle_counts():
    rows = [{"set": 1, "case": case, "x1": 2, "count": count} for case, count in [(1, 1), (0, 0)]]
    assert GeneratedStudy.of("x1", rows).csv == "set,case,x1\n1,1,2\n"


def test_a_script_holds_its_quantity_to_the_digits_declared_for_it(tmp_path):
    strict = plugin(tmp_path, f"{RIGHT} * (1 + 1e-10)", digits={"mcnemar.statistic": 12})
    finding, *_ = findings_in(strict, tmp_path, seconds=0.01)
    shown = reproduce(finding)
    assert (shown.returncode, shown.stderr) == (1, "")
