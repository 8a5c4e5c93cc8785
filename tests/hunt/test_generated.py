"""A saved finding must be the very study that was judged."""

import msgspec
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from concordant.errors import InputError
from concordant.hunt.strategies import STUDIES
from concordant.study.read import read_study
from concordant.study.source import Source


def plain(value):
    return value.tolist() if isinstance(value, np.ndarray) else repr(value)


@pytest.mark.parametrize("shape", STUDIES)
@settings(max_examples=15, derandomize=True, database=None, deadline=None)
@given(data=st.data())
def test_its_file_reads_back_as_the_same_study(tmp_path_factory, shape, data):
    generated = data.draw(STUDIES[shape].filter(lambda generated: generated.rows))
    try:
        study = generated.study()
    except InputError:
        assume(False)
    path = tmp_path_factory.getbasetemp() / "generated.csv"
    path.write_text(generated.csv)
    again = read_study(Source(path=str(path), formula=generated.formula, **generated.roles))
    one, other = (msgspec.to_builtins(each, enc_hook=plain) for each in (study, again))
    # A message quotes the file's spelling, and counts its header as a row.
    assert bool(one.pop("why_no_label")) == bool(other.pop("why_no_label"))
    assert one == other
