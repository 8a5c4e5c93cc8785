format: 1
title: Extra hours of sleep for ten patients under each of two drugs
kind: real
source: Cushny and Peebles (1905), as used by Student (1908), The probable error of a mean, Biometrika
  6; datasets::sleep in R
licence: GPL-2 | GPL-3 (part of R)
formula: drug1 ~ extra + strata(patient)
published:
  - method: paired_t
    quantity: statistic
    printed: '-4.0621'
    software: R t.test
    source: &source1 Saved output of R's own tests; github.com/wch/r-source, tests/Examples/datasets-Ex.Rout.save
      (commit 0c26529e)
  - method: paired_t
    quantity: p_value
    printed: '0.002833'
    software: R t.test
    source: *source1
  - method: paired_t
    quantity: mean_difference
    printed: '-1.58'
    software: R t.test
    source: *source1
  - method: paired_t
    quantity: ci_low
    printed: '-2.4598858'
    software: R t.test
    source: *source1
  - method: paired_t
    quantity: ci_high
    printed: '-0.7001142'
    software: R t.test
    source: *source1
r_faults:
  - method: clogit
    quantities: [coef, se, odds_ratio, coef_ci_low, coef_ci_high, z, p_value, wald, wald_p_value]
    cause: R's clogit gives no infinite estimate where the data are separated
    evidence: The data are separated, so the coefficient of extra is infinite. survival::clogit
      warns, and returns the finite value at which it stopped.
