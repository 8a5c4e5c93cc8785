format: 1
title: Predictors of order 1e-8 and 1e8
kind: hard
source: Invented
notes: A change of units must change nothing but the coefficients' units.
formula: case ~ x + z + strata(set)
expected:
  clogit:
    coef:
      x: 125933852.24088556
      z: -5.9192422634362225e-10
    se:
      x: 38345617.271375672
      z: 2.4543707462754355e-9
    loglik: -22.838851248384462
    score: 18.343517122138768
r_faults:
  - method: clogit
    quantities: [wald, wald_p_value]
    cause: The overall Wald test of R's clogit drops terms on a tiny scale
    evidence: survival::clogit's overall Wald test drops terms whose variance is tiny beside
      another's. It gives 10.7858; the same estimates, standardised, give 10.9418.
