"""The manual's examples, run as they stand."""

import re
import runpy
import shlex

import numpy as np
import pandas as pd
import pytest
from checkout import PROJECT

from concordant.cli.options import parser
from concordant.plan.config import read_config
from concordant.plan.known_failures import read_known_failures

PAGES = [
    PROJECT / "README.md",
    *sorted((PROJECT / "docs").glob("*.md")),
    PROJECT / "reference/README.md",
]


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.S | re.M)
    return [text for kind, text in found if kind in language]


def commands(page):
    lines = "".join(blocks(page, ("", "sh"))).replace("\\\n", " ").splitlines()
    words = (
        shlex.split(line, comments=True)
        for line in lines
        if re.match(r"(concordant|\./run) [a-z-]", line)
    )
    return [command[1:] for command in words if command[1] != "test"]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [*PAGES, PROJECT / "CHANGELOG.md"], ids=lambda page: str(page.relative_to(PROJECT))
)
def test_links_commands_and_configs(page, tmp_path):
    for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
        target = page.parent / link if link else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), (link, anchor)
    for command in commands(page):
        parser().parse_args(command)
    for text in blocks(page, ("yaml",)):
        if "\nknown_failures:" in text:
            (tmp_path / "known.yaml").write_text(text)
            assert read_known_failures(tmp_path / "known.yaml")
        elif "runs-on" not in text:
            (tmp_path / "config.yaml").write_text(text)
            assert read_config(tmp_path / "config.yaml").datasets


def test_the_list_of_quantities_is_current():
    writer = runpy.run_path(PROJECT / "docs/write_quantities.py")
    current = writer["PAGE"].read_text(encoding="utf-8") == writer["page"]()
    assert current, "run .runtime/bin/python docs/write_quantities.py"


def test_the_library_example(monkeypatch, capsys):
    monkeypatch.chdir(PROJECT)
    exec("".join(blocks(PROJECT / "docs/methods.md", ("python",))), {})
    assert "spontaneous" in capsys.readouterr().out


@pytest.mark.slow
def test_every_check_command(checkout):
    random = np.random.default_rng(0)
    study = {
        "set": np.arange(120) // 3,
        "case": [1, 0, 0] * 40,
        "smoking": random.integers(0, 2, 120),
    }
    study |= {"age": random.integers(40, 70, 120), "visit": random.choice([1, 1, 2, 2, 3], 120)}
    study |= {"smoke": random.choice(["never", "ever"], 120), "sex": random.choice(["F", "M"], 120)}
    pd.DataFrame(study).to_csv(checkout.root / "study.csv", index=False)
    visits = {"patient": np.arange(36) // 3, "visit": [1, 2, 3] * 12}
    visits["pulse"] = random.integers(60, 90, 36)
    pd.DataFrame(visits).to_csv(checkout.root / "visits.csv", index=False)
    pulses = pd.DataFrame(random.integers(60, 90, (12, 2)), columns=["pulse_1", "pulse_2"])
    pulses.to_excel(checkout.root / "visits.xlsx", index=False)
    (checkout.root / "examples").symlink_to(PROJECT / "examples")
    checks = {
        tuple(command)
        for page in PAGES
        for command in commands(page)
        if command[0] == "check"
        if page not in (PAGES[0], PROJECT / "docs/worked-analyses.md")  # each has its own test
    }
    assert len(checks) >= 4
    for command in sorted(checks):
        done = checkout.run(*command)
        assert done.returncode == 0, (command, done.stdout, done.stderr)


def test_the_example_config(checkout):
    (example,) = blocks(PROJECT / "docs/configuration.md", ("yaml",))
    (checkout.root / "config.yaml").write_text(example)
    (checkout.root / "study.csv").symlink_to(PROJECT / "reference/datasets/infertility/data.csv")
    assert checkout.run("run").returncode == 0
    assert [check["printed"] for check in checkout.checks() if check["printed"]] == ["1.4090"]


@pytest.mark.slow
def test_the_readme_s_study_prints_what_it_shows(checkout):
    check, verify = (c for c in commands(PAGES[0]) if c[0] in ("check", "verify"))
    (shown,) = blocks(PAGES[0], ("text",))
    done = checkout.run(*check)
    assert (done.returncode, done.stdout) == (0, shown)
    assert checkout.run(*verify).returncode == 0


@pytest.mark.slow
def test_the_readme_s_example_plug_in_passes(checkout):
    init, run = (c for c in commands(PAGES[0]) if c[0] in ("init", "run"))
    assert checkout.run(*init).returncode == 0
    assert checkout.run(*run, "--dataset", "lecture26_trial").returncode == 0
    assert "my_implementation" in {check["implementation"] for check in checkout.checks()}
