format: 1
title: Differences that are all 0.1
kind: hard
source: Invented
notes: Their variance is zero as written. Binary rounding alone would give t near 5e13.
formula: after ~ value + strata(pair)
expected:
  paired_t:
    statistic: .nan
    p_value: .nan
r_faults:
  - method: clogit
    quantities: [loglik, minus_2_loglik, aic, df, score_p_value, lr, lr_p_value]
    cause: R's clogit gives no infinite estimate where the data are separated
    evidence: The data are separated, so the coefficient of value is infinite, and the
      log-likelihood tends to 0. survival::clogit stops at -1.199 and returns NA without a
      warning.
  - method: paired_t
    quantities: [statistic, p_value, p_greater, p_less, se, ci_low, ci_high]
    cause: R's t.test takes rounding error for variance
    evidence: t.test subtracts in binary, so it finds a variance where the differences as written
      have none, and gives t = 4.5e13.
  - method: hotelling
    quantities: [statistic, f_statistic, p_value]
    cause: R's t.test takes rounding error for variance
    evidence: t.test subtracts in binary, so it finds a variance where the differences as written
      have none, and gives t = 4.5e13.
