format: 1
title: Graduate admissions by sex in six Berkeley departments, 1973
kind: real
source: Bickel, Hammel and O'Connell (1975), Science 187, 398-403; datasets::UCBAdmissions in R
licence: GPL-2 | GPL-3 (part of R)
formula: admitted ~ male + strata(department)
count: count
published:
  - method: cmh
    quantity: corrected_statistic
    printed: '1.4269'
    software: R mantelhaen.test
    source: &source1 Saved output of the R stats examples; github.com/wch/r-source, tests/Examples/stats-Ex.Rout.save
      (commit 0044f6e9)
  - method: cmh
    quantity: corrected_p_value
    printed: '0.2323'
    software: R mantelhaen.test
    source: *source1
  - method: cmh
    quantity: odds_ratio
    printed: '0.9046968'
    software: R mantelhaen.test
    source: *source1
  - method: cmh
    quantity: ci_low
    printed: '0.7719074'
    software: R mantelhaen.test
    source: *source1
  - method: cmh
    quantity: ci_high
    printed: '1.0603298'
    software: R mantelhaen.test
    source: *source1
r_faults:
  - method: clogit
    quantities: [probe_loglik]
    cause: R's clogit overflows where a stratum has many cases
    evidence: At the probe value the sum over subsets of cases overflows in survival::clogit,
      which gives a log-likelihood of -Inf. It is -2601.567.
variants:
  departments:
    formula: admitted ~ department + strata(male)
    notes: Six departments as the predictor, within each sex.
    methods: [cmh]
