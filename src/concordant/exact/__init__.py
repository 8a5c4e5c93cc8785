"""The oracle: each method from its definition, to 30 digits, or 18 on a large regression.

It starts from a study's raw columns and shares no numerical code with `concordant.stats`.
Data, ties, ranks and separation are exact, in integers and fractions. The rest is ball
arithmetic, repeated with more bits if need be (`precision`). `error_bound` proves that a fit is
near the maximum, and `conditioning` says how many digits a problem allows.
"""
