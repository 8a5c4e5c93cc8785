format: 1
title: As many exposed cases as the margins allow
kind: hard
source: Invented
notes: Only the lower limit is finite.
formula: case ~ exposed + strata(set)
count: count
expected:
  exact_odds_ratio:
    odds_ratio: .inf
    ci_low: 3.3979457140638955
    ci_high: .inf
    p_value: 0.00031378877532723687
r_faults:
  - method: clogit
    quantities: [coef, se, odds_ratio, coef_ci_low, coef_ci_high, z, p_value, wald, wald_p_value]
    cause: R's clogit gives no infinite estimate where the data are separated
    evidence: The data are separated, so the coefficient of exposed is infinite. survival::clogit
      warns, and returns the finite value at which it stopped.
