format: 1
title: An empty off-diagonal cell in every stratum
kind: hard
source: Invented
notes: The test is defined and the odds ratio is infinite. Adding 1/2 to the cells would hide that.
formula: case ~ exposed + strata(set)
count: count
expected:
  cmh:
    statistic: 15.553051086231186
    p_value: 8.0222077040846572e-5
    odds_ratio: .inf
r_faults:
  - method: clogit
    quantities: [coef, se, odds_ratio, coef_ci_low, coef_ci_high, z, p_value, wald, wald_p_value]
    cause: R's clogit gives no infinite estimate where the data are separated
    evidence: The data are separated, so the coefficient of exposed is infinite. survival::clogit
      warns, and returns the finite value at which it stopped.
