format: 1
title: No stratum with both labels
kind: hard
source: Invented
notes: The conditional likelihood is 1 whatever the coefficient.
formula: case ~ x + strata(set)
expected:
  clogit:
    coef:
      x: .nan
    se:
      x: .nan
    loglik: 0.0
r_faults:
  - method: clogit
    quantities: [coef, se, aic, df, odds_ratio, coef_ci_low, coef_ci_high, z, p_value, wald,
      wald_p_value, score, score_p_value, lr, lr_p_value]
    cause: R's clogit goes wrong where the likelihood is flat or nearly so
    evidence: survival::clogit takes rounding error for information, and gives a coefficient of 0
      with a finite standard error. The likelihood is constant.
