"""Configs: what is read as typed, and what is refused with its cause."""

import pytest
from by_name import METHODS

from concordant.errors import InputError
from concordant.paths import REFERENCE
from concordant.plan.config import read_config
from concordant.plan.corpus import builtin_datasets, corpus_datasets
from concordant.spec.printed import printed_range

STUDY = "builtin: false\ndatasets:\n  s:\n    path: s.csv\n    formula: y ~ x + strata(g)\n"


def config(tmp_path, text, encoding="utf-8"):
    (tmp_path / "config.yaml").write_bytes(text.encode(encoding))
    return read_config(tmp_path / "config.yaml")


def test_words_and_numbers_stay_as_typed(tmp_path):
    text = STUDY + (
        "    case: yes\n    missing: [NA, '', 099]\n    reference: {g: 01}\n"
        "    published: [{method: cmh, quantity: p_value, printed: 0.0040}]\n"
        "report: {document_number: 1.10}\n"
    )
    read = config(tmp_path, text)
    (study,) = read.datasets
    assert (study.source.case, study.source.missing) == ("yes", ("NA", "", "099"))
    assert study.source.reference == {"g": "01"}
    assert study.declared.published[0].printed == "0.0040"
    assert study.source.path == str(tmp_path / "s.csv")
    assert read.report.document_number == "1.10"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_reads_the_same(tmp_path, encoding):
    assert config(tmp_path, STUDY.replace("\n", "\r\n"), encoding) == config(tmp_path, STUDY)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("bultin: false", "did you mean 'builtin'"),
        (STUDY + "    cuont: n", "datasets.s: unknown key 'cuont'; did you mean 'count'"),
        (STUDY + "  s: {path: t.csv}", "'s' is given twice"),
        (STUDY + "    level: 95", "level"),
        (STUDY + "    level: nan", "level"),
        ("criteria: {digits: nan}", "digits"),
        ("criteria: {digits: many}", "digits"),
        ("builtin: false", "nothing to check"),
        ("builtin: [", "not valid YAML"),
        ("- a list", "object"),
        ("format: 2", "upgrade"),
        ("datasets: {s: {path: s.csv}}", "needs a path and a formula"),
        ("datasets: {sleep: {table: [1, 2, 3, 4]}}", "already in use"),
        ("implementations: {oracle: {path: a.py}}", "already in use"),
        ("implementations: {a: {path: a.py, command: [a]}}", "exactly one"),
        ("implementations: {a: {path: a.py, conventions: {cmh: [continuty]}}}", "'continuity'"),
        ("implementations: {a: {path: a.py, deviations: [{method: cmh}]}}", "reason"),
        ("corpus: [nowhere]", "does not exist"),
    ],
)
def test_bad_configs_name_their_cause(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        config(tmp_path, text)


def test_a_corpus_may_be_under_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(REFERENCE))
    found = config(tmp_path, "builtin: false\ncorpus: [~/datasets/sleep]").datasets[0]
    assert found.source.path == str(REFERENCE / "datasets" / "sleep" / "data.csv")


def test_the_builtin_corpus_obeys_the_schema_and_is_large_enough():
    validated = corpus_datasets(REFERENCE / "datasets", METHODS)
    assert [d.source for d in validated] == [d.source for d in builtin_datasets()]
    assert len({dataset.source.path for dataset in validated}) >= 70


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_conventions_rename_known_quantities(method):
    for convention in method.definition.conventions:
        assert {*convention.renames, *convention.renames.values()} <= method.quantities.keys()


@pytest.mark.parametrize(
    ("printed", "inside", "outside"),
    [
        ("0.474", 0.4745, 0.47451),
        ("-.0183757", -0.01837574, -0.01837576),
        ("4.115e-05", 4.1146e-05, 4.1144e-05),
        ("30.802", 30.8025, 30.8026),
        ("<.0001", 0.0, 0.00011),
        ("<.0001", 1e-30, -1e-5),
        (">999.999", float("inf"), 999.0),
        ("NA", float("nan"), 0.0),
    ],
)
def test_printed_figures(printed, inside, outside):
    assert printed_range(printed).holds(inside)
    assert not printed_range(printed).holds(outside)
