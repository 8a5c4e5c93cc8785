format: 1
title: Quasi-complete separation by a rare exposure
kind: hard
source: Invented
notes: Three controls and no case are exposed. That coefficient diverges, and x keeps a finite one.
formula: case ~ x + rare + strata(set)
expected:
  clogit:
    coef:
      x: 0.71990184564177975
      rare: -.inf
    se:
      x: 0.30229556668587809
    loglik: -21.522109659063166
    score: 7.7019198695378229
r_faults:
  - method: clogit
    quantities: [coef, se, odds_ratio, coef_ci_low, coef_ci_high, z, p_value, wald, wald_p_value,
      subset_wald, subset_wald_p_value]
    cause: R's clogit gives no infinite estimate where the data are separated
    evidence: The data are separated, so the coefficient of rare is infinite. survival::clogit
      warns, and returns the finite value at which it stopped.
