format: 1
title: Smoking among lung cancer patients and hospital controls, by sex
kind: real
source: Doll and Hill (1950), as tabulated by Fagerland, Lydersen and Laake (2017), Statistical Analysis
  of Contingency Tables, chapter 10
formula: case ~ smoker + strata(sex)
count: count
published:
  - method: cmh
    quantity: statistic
    printed: '24.920'
    software: R package contingencytables 3.0.0
    source: &source1 Expected output in the tests of contingencytables, the companion package to Fagerland,
      Lydersen and Laake (2017), Statistical Analysis of Contingency Tables; github.com/ocbe-uio/contingencytables,
      tests/testthat/test-ch10.R
  - method: cmh
    quantity: p_value
    printed: '0.000001'
    software: R package contingencytables 3.0.0
    source: *source1
  - method: cmh
    quantity: odds_ratio
    printed: '4.5239'
    software: R package contingencytables 3.0.0
    source: *source1
  - method: cmh
    quantity: ci_low
    printed: '2.3556'
    software: R package contingencytables 3.0.0
    source: *source1
    fault: &fault2 contingencytables 3.0.0 puts n12 + n22 for n12 + n21 in the last term of the variance.
      That slip reproduces the printed 2.3556 and 8.6880; the correct limits are 2.4171 and 8.4671.
  - method: cmh
    quantity: ci_high
    printed: '8.6880'
    software: R package contingencytables 3.0.0
    source: *source1
    fault: *fault2
r_faults:
  - method: clogit
    quantities: [coef, se, loglik, null_loglik, minus_2_loglik, aic, df, odds_ratio, ci_low,
      ci_high, ci_low_196, ci_high_196, coef_ci_low, coef_ci_high, z, p_value, wald, wald_p_value,
      score, score_p_value, lr, lr_p_value, probe_loglik, probe_information]
    cause: R's clogit overflows where a stratum has many cases
    evidence: The sum over subsets of cases overflows in survival::clogit, which returns NA
      without a warning. The estimate for smoker is 1.439989; mantelhaen.test(exact = TRUE) gives
      its odds ratio, 4.221.
