format: 1
title: One pair short of separation
kind: hard
source: Invented
notes: A single pair disagrees by 1/1024, so the maximum is flat and distant but finite.
formula: case ~ x + strata(set)
expected:
  clogit:
    coef:
      x: 9.9315847913799317
    se:
      x: 51.086936423364741
    loglik: -0.69864342344734971
    score: 9.0525261292297155
r_faults:
  - method: clogit
    quantities: [ci_low, ci_high, ci_low_196, ci_high_196]
    cause: R's clogit goes wrong where the likelihood is flat or nearly so
    evidence: The likelihood is nearly flat, so survival::clogit stops a step early even with eps
      = 1e-11. It gives 6.729045e-40 for the lower limit, which is 6.729044e-40.
