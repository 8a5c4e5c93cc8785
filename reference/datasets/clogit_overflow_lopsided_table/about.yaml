format: 1
title: One stratum of 152 cases and 3 controls
kind: hard
source: Invented
notes: An unscaled sum over the subsets of cases overflows.
formula: case ~ exposed + strata(set)
count: count
expected:
  clogit:
    coef:
      exposed: 4.7635067238022884
    se:
      exposed: 1.3297749453543481
    loglik: -7.4968012299949645
    score: 49.653683048681306
r_faults:
  - method: clogit
    quantities: [coef, se, loglik, minus_2_loglik, aic, df, odds_ratio, ci_low, ci_high,
      ci_low_196, ci_high_196, coef_ci_low, coef_ci_high, z, p_value, wald, wald_p_value,
      score_p_value, lr, lr_p_value]
    cause: R's clogit overflows where a stratum has many cases
    evidence: The sum over subsets of cases overflows in survival::clogit, which returns NA
      without a warning. The estimate for exposed is 4.763507.
