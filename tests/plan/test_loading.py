"""What is asked of a dataset, and which studies are bad input."""

import pytest

from concordant.errors import InputError
from concordant.plan.config import config_from
from concordant.plan.loading import load_dataset, with_study_terms

ROWS = "id,set,site,case,dose,sex,flag\n" + "".join(
    f"{i},{i // 3},{i % 3 == 0:d},{i % 3 == 0:d},{i * i % 7 + 0.5},{i // 3 % 2},{i % 5 < 2}\n"
    for i in range(30)
)


def loaded(folder, keys, **config):
    (folder / "study.csv").write_text(ROWS)
    settings = config_from({"builtin": False, "datasets": {"a": keys}, **config}, folder, "config")
    return settings, load_dataset(settings.datasets[0], settings.catalogue)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("case ~ dose + strata(id)", "is 'id' the subject's id"),
        ("case ~ dose + strata(site)", "holds more than one value of the outcome"),
        ("case ~ sex + strata(set)", "matched on cannot be a predictor"),
    ],
)
def test_a_study_that_compares_nothing_is_bad_input(tmp_path, formula, cause):
    with pytest.raises(InputError, match=f"nothing can be estimated or tested.*{cause}"):
        loaded(tmp_path, {"path": "study.csv", "formula": formula})


def test_one_term_that_varies_is_enough_and_so_are_pairs_that_all_agree(tmp_path):
    assert loaded(tmp_path, {"path": "study.csv", "formula": "case ~ sex + dose + strata(set)"})
    _, pairs = loaded(tmp_path, {"table": [5, 0, 0, 7], "table_counts": "pairs"})
    assert "tango_ci_high" in pairs.requests["mcnemar"].quantities


def test_a_figure_finds_its_term(tmp_path):
    figure = {"method": "clogit", "quantity": "coef", "printed": "1", "term": "flag:dose"}
    keys = {"path": "study.csv", "formula": "case ~ dose * flag + strata(set)"}
    settings, study = loaded(tmp_path, keys | {"published": [figure]})
    (found,) = with_study_terms(settings.datasets[0].declared, study.requests).published
    assert found.term == "dose:flagTRUE"


@pytest.mark.parametrize(
    ("criteria", "digits"), [({}, 8), ({"digits": 10}, 10), ({"oracle_digits": 12}, 12)]
)
def test_a_study_is_held_to_digits_unless_more_are_asked_for(tmp_path, criteria, digits):
    keys = {"table": [5, 1, 2, 7], "table_counts": "pairs"}
    assert loaded(tmp_path, keys, criteria=criteria)[0].criteria.study_digits == digits


def test_the_description_names_each_option_and_the_methods_that_take_it(tmp_path):
    keys = {"path": "study.csv", "formula": "case ~ flag + strata(set)"}
    assert loaded(tmp_path, keys)[1].description.options == ()
    chosen = {"ties": "efron", "firth": True, "contrasts": {"twice": "2 * flag"}}
    assert loaded(tmp_path, keys | chosen)[1].description.options == (
        "ties = efron (clogit)",
        "firth (clogit)",
        "contrasts = twice: 2 * flag (clogit)",
    )


@pytest.mark.parametrize(
    ("response", "shown"),
    [("case", False), ("dose", True), ("id", True)],  # a label, a scale and a measurement
)
def test_cmh_leads_with_its_scored_statistics_past_two_by_two_tables(tmp_path, response, shown):
    keys = {"path": "study.csv", "formula": f"{response} ~ flag + strata(set)"}
    settings, study = loaded(tmp_path, keys)
    main = {q.name for q in settings.catalogue["cmh"].definition.headline(study.requests["cmh"])}
    assert ("row_means" in main) == ("correlation_p_value" in main) == shown
    assert ("a case and a control" in study.description.strata_line) != shown


@pytest.mark.parametrize("mu", ["inf", "nan"])
def test_an_option_that_is_no_finite_number_is_bad_input(tmp_path, mu):
    keys = {"path": "study.csv", "formula": "dose ~ case + strata(set)", "subset": "id %% 3 < 2"}
    with pytest.raises(InputError, match="mu must be a finite number"):
        loaded(tmp_path, keys | {"mu": float(mu)})
