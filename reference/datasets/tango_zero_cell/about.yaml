format: 1
title: Forty-four pairs with one discordant pair and two empty cells
kind: real
source: Tango (1998), Equivalence test and confidence interval for the difference in proportions for
  the paired-sample design, Statistics in Medicine 17, 891-908, Table V
notes: The published limits are at the 90% level. The conditional odds ratio is zero.
formula: first ~ response + strata(pair)
level: 0.9
published:
  - method: mcnemar
    quantity: tango_ci_low
    printed: '-0.096'
    software: 'paper: Tango (1998), Table V'
    source: &source1 Transcribed in the tests of the R package ratesci; github.com/petelaud/ratesci, tests/testthat/test3.R
  - method: mcnemar
    quantity: tango_ci_high
    printed: '0.037'
    software: 'paper: Tango (1998), Table V'
    source: *source1
r_faults:
  - method: clogit
    quantities: [coef, se, odds_ratio, coef_ci_low, coef_ci_high, z, p_value, wald, wald_p_value]
    cause: R's clogit gives no infinite estimate where the data are separated
    evidence: The data are separated, so the coefficient of response is infinite. survival::clogit
      warns, and returns the finite value at which it stopped.
