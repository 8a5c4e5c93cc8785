format: 1
title: Variables of order 1e-7, 10 and 1e9
kind: hard
source: Invented
notes: T² is free of units, but a pseudo-inverse with a fixed cut-off is not.
formula: after ~ a + b + c + strata(pair)
expected:
  hotelling:
    statistic: 15.182231063053236
    p_value: 0.031219891665519689
r_faults:
  - method: clogit
    quantities: [wald, wald_p_value]
    cause: The overall Wald test of R's clogit drops terms on a tiny scale
    evidence: survival::clogit's overall Wald test drops terms whose variance is tiny beside
      another's. It gives 2.96519; the same estimates, standardised, give 3.87736.
