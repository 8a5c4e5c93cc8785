format: 1
title: Seven variables on five pairs
kind: hard
source: Invented
notes: The covariance of the differences cannot be inverted.
formula: after ~ a + b + c + d + e + f + g + strata(pair)
expected:
  hotelling:
    statistic: .nan
    p_value: .nan
r_faults:
  - method: clogit
    quantities: [coef, se, aic, df, odds_ratio, coef_ci_low, coef_ci_high, z, p_value, wald,
      wald_p_value, score_p_value, lr_p_value, subset_wald, subset_wald_p_value, subset_score,
      subset_score_p_value, subset_lr, subset_lr_p_value]
    cause: R's clogit gives no infinite estimate where the data are separated
    evidence: Five pairs are separated and can determine at most five terms. survival::clogit runs
      out of iterations and gives finite values for all seven.
