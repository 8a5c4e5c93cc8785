format: 1
title: Measurements of order 1e-169
kind: hard
source: Invented
notes: Their squares underflow, yet t is free of units.
formula: after ~ value + strata(pair)
expected:
  paired_t:
    statistic: 0.96787470699059182
    p_value: 0.35839511774621445
r_faults:
  - method: clogit
    quantities: [coef, se, loglik, null_loglik, minus_2_loglik, aic, df, ci_low, ci_low_196,
      coef_ci_low, coef_ci_high, z, p_value, wald, wald_p_value, score, score_p_value, lr,
      lr_p_value, probe_loglik, probe_information, fitted]
    cause: R's routines stop on extremely small values
    evidence: survival::clogit scales by a standard deviation that underflows to zero, and stops
      with an error.
  - method: paired_t
    quantities: [pairs, df, statistic, p_value, p_greater, p_less, mean_difference, se, ci_low,
      ci_high]
    cause: R's routines stop on extremely small values
    evidence: The variance underflows to zero, so t.test stops and calls the data constant.
  - method: hotelling
    quantities: [pairs, statistic, f_statistic, p_value]
    cause: R's routines stop on extremely small values
    evidence: The variance underflows to zero, so t.test stops and calls the data constant.
  - method: wilcoxon
    quantities: [p_value, p_greater, p_less, pratt_p_value]
    cause: R's routines stop on extremely small values
    evidence: coin::wilcoxsign_test takes differences of order 1e-169 for zeros, and stops.
