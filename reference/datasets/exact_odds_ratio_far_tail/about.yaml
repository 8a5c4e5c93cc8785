format: 1
title: An exact p-value near 1e-295
kind: hard
source: Invented
notes: The estimate and its limits rest on null probabilities that are just as small.
formula: case ~ exposed + strata(set)
count: count
expected:
  exact_odds_ratio:
    odds_ratio: 2804.6253669423989
    ci_low: 1144.2731461738197
    ci_high: 7835.7333763835193
    p_value: 1.0047063967332762e-295
r_faults:
  - method: clogit
    quantities: [coef, se, loglik, minus_2_loglik, aic, odds_ratio, ci_low, ci_high, ci_low_196,
      ci_high_196, coef_ci_low, coef_ci_high, z, p_value, wald, wald_p_value, lr, lr_p_value]
    cause: R's clogit overflows where a stratum has many cases
    evidence: The sum over subsets of cases overflows in survival::clogit past a coefficient of
      1.65, where it runs out of iterations and warns. The estimate for exposed is 7.939025.
