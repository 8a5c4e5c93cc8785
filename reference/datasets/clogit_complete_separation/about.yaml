format: 1
title: Complete separation
kind: hard
source: Invented
notes: No control's x reaches its case's, so the likelihood has no maximum.
formula: case ~ x + strata(set)
expected:
  clogit:
    coef:
      x: .inf
    loglik: 0.0
    score: 11.086411609498681
r_faults:
  - method: clogit
    quantities: [coef, se, odds_ratio, coef_ci_low, coef_ci_high, z, p_value, wald, wald_p_value]
    cause: R's clogit gives no infinite estimate where the data are separated
    evidence: The data are separated, so the coefficient of x is infinite. survival::clogit warns,
      and returns the finite value at which it stopped.
