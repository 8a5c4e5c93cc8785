format: 1
title: An uncentred cubic in calendar year
kind: hard
source: Invented
notes: All three terms can be estimated, though the design is close to singular.
formula: case ~ year + year2 + year3 + strata(set)
expected:
  clogit:
    coef:
      year: 132311.35900170821
      year2: -65.590098383708275
      year3: 0.010838204249973955
    se:
      year: 105656.43553655123
      year2: 52.432598789718281
      year3: 0.0086733139294539086
    loglik: -44.194335989155121
    score: 15.914890815531295
r_faults:
  - method: clogit
    quantities: [coef, se, loglik, minus_2_loglik, aic, df, odds_ratio, ci_low, ci_high,
      ci_low_196, ci_high_196, coef_ci_low, coef_ci_high, z, p_value, wald, wald_p_value, score,
      score_p_value, lr, lr_p_value, subset_wald, subset_wald_p_value, subset_score,
      subset_score_p_value, subset_lr, subset_lr_p_value, fitted]
    cause: R's clogit goes wrong where the likelihood is flat or nearly so
    evidence: survival::clogit drops year3 as collinear, though it is not. Its log-likelihood is
      -45.0738, and the maximum is -44.1943.
