format: 1
title: Two terms that agree to six digits
kind: hard
source: Invented
notes: Both can be estimated, but forming the information matrix costs most of a double's digits.
formula: case ~ x + z + strata(set)
expected:
  clogit:
    coef:
      x: -237832.77861023422
      z: 237833.37202578143
    se:
      x: 105256.86629944461
      z: 105256.93187688049
    loglik: -26.760376898315455
    score: 11.437566981914009
r_faults:
  - method: clogit
    quantities: [se, coef_ci_low, coef_ci_high, z, p_value, wald, wald_p_value, score,
      score_p_value, subset_wald, subset_wald_p_value, subset_score, subset_score_p_value,
      probe_information]
    cause: R's clogit goes wrong where the likelihood is flat or nearly so
    evidence: survival::clogit inverts the information matrix, which is close to singular, and
      keeps about 4 digits. It gives 105261.1 for the standard error of x, which is 105256.9.
