format: 1
title: Separation by two terms together
kind: hard
source: Invented
notes: The separating direction is x less z, which no test of single columns finds.
formula: case ~ x + z + strata(set)
expected:
  clogit:
    coef:
      x: .inf
      z: -.inf
    loglik: 0.0
    score: 8.6766830395839353
r_faults:
  - method: clogit
    quantities: [coef, se, odds_ratio, coef_ci_low, coef_ci_high, z, p_value, wald, wald_p_value,
      subset_wald, subset_wald_p_value]
    cause: R's clogit gives no infinite estimate where the data are separated
    evidence: The data are separated, so the coefficient of x is infinite. survival::clogit warns,
      and returns the finite value at which it stopped.
