"""The sizes that the oracle declines however much time it is given.

Past them it would run out of memory, or take one step that nothing can interrupt.
"""

MAX_POWER = 100
MAX_LEVELS = 60  # of a table's predictor
MAX_TABLE_CELLS = 100_000_000  # strata × levels
MAX_COMPARED_SUMS = 144  # cells of a table past two columns, or its rows
MAX_EXACT_WEIGHTS = 1_000_000  # hypergeometric weights that matter, over all distinct tables
MAX_RANKED_PAIRS = 1_000  # for the exact signed-rank distribution


class OverLimit(Exception):
    """The oracle cannot answer, however much time it is given. The message says why."""


def require(size: float, limit: int, what: str) -> None:
    if size > limit:
        raise OverLimit(f"the oracle takes at most {limit:,} {what}, and this needs {size:,.0f}")
