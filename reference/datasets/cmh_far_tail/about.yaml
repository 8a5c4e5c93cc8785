format: 1
title: A Mantel-Haenszel p-value near 1e-196
kind: hard
source: Invented
notes: One minus the distribution function gives 0.
formula: case ~ exposed + strata(set)
count: count
expected:
  cmh:
    statistic: 896.0754579929438
    p_value: 6.9979536933990346e-197
    odds_ratio: 15.78494623655914
r_faults:
  - method: clogit
    quantities: [coef, se, loglik, null_loglik, minus_2_loglik, aic, df, odds_ratio, ci_low,
      ci_high, ci_low_196, ci_high_196, coef_ci_low, coef_ci_high, z, p_value, wald, wald_p_value,
      score, score_p_value, lr, lr_p_value, probe_loglik, probe_information]
    cause: R's clogit overflows where a stratum has many cases
    evidence: The sum over subsets of cases overflows in survival::clogit, which returns NA
      without a warning. The estimate for exposed is 2.757143.
