format: 1
title: Leprosy and BCG scar in northern Malawi, 274 cases and 1096 unmatched controls
kind: real
source: Clayton and Hills (1993), Statistical Models in Epidemiology; Epi::lep in R
licence: GPL-2
notes: The age columns are indicators, with ages 5 to 9 as the reference.
formula: case ~ bcg + age10_14 + age15_19 + age20_24 + age25_29 + age30_44 + age45 + strata(study)
published:
  - method: clogit
    quantity: coef
    term: bcg
    printed: '-1.104'
    software: R Epi::clogistic
    source: &source1 Statistical Methods in Epidemiology, Lab 7; github.com/argykar/Statistical-Methods-in-Epidemiology,
      Lab 7/Lab7.md
  - method: clogit
    quantity: se
    term: bcg
    printed: '0.193'
    software: R Epi::clogistic
    source: *source1
  - method: clogit
    quantity: coef
    term: age10_14
    printed: '0.292'
    software: R Epi::clogistic
    source: *source1
  - method: clogit
    quantity: se
    term: age10_14
    printed: '0.262'
    software: R Epi::clogistic
    source: *source1
  - method: clogit
    quantity: coef
    term: age15_19
    printed: '0.213'
    software: R Epi::clogistic
    source: *source1
  - method: clogit
    quantity: se
    term: age15_19
    printed: '0.302'
    software: R Epi::clogistic
    source: *source1
  - method: clogit
    quantity: coef
    term: age20_24
    printed: '0.485'
    software: R Epi::clogistic
    source: *source1
  - method: clogit
    quantity: se
    term: age20_24
    printed: '0.322'
    software: R Epi::clogistic
    source: *source1
  - method: clogit
    quantity: coef
    term: age25_29
    printed: '1.223'
    software: R Epi::clogistic
    source: *source1
  - method: clogit
    quantity: se
    term: age25_29
    printed: '0.295'
    software: R Epi::clogistic
    source: *source1
  - method: clogit
    quantity: coef
    term: age30_44
    printed: '0.884'
    software: R Epi::clogistic
    source: *source1
  - method: clogit
    quantity: se
    term: age30_44
    printed: '0.246'
    software: R Epi::clogistic
    source: *source1
  - method: clogit
    quantity: coef
    term: age45
    printed: '0.734'
    software: R Epi::clogistic
    source: *source1
  - method: clogit
    quantity: se
    term: age45
    printed: '0.240'
    software: R Epi::clogistic
    source: *source1
  - method: clogit
    quantity: lr
    printed: '107'
    software: R Epi::clogistic
    source: *source1
r_faults:
  - method: clogit
    quantities: [coef, se, loglik, minus_2_loglik, aic, df, odds_ratio, ci_low, ci_high,
      ci_low_196, ci_high_196, coef_ci_low, coef_ci_high, z, p_value, wald, wald_p_value,
      score_p_value, lr, lr_p_value]
    cause: R's clogit overflows where a stratum has many cases
    evidence: The sum over subsets of cases overflows in survival::clogit, which returns NA
      without a warning. The estimate for bcg is -1.104107, as Epi::clogistic also finds.
variants:
  by_age:
    formula: case ~ bcg + strata(age_group)
    published:
      - method: cmh
        quantity: statistic
        printed: '34.59'
        software: R epiDisplay::mhor
        source: &source2 Statistical Methods in Epidemiology, Lab 6; github.com/argykar/Statistical-Methods-in-Epidemiology,
          Lab 6/lab6.md
      - method: cmh
        quantity: odds_ratio
        printed: '0.329'
        software: R epiDisplay::mhor
        source: *source2
      - method: cmh
        quantity: ci_low
        printed: '0.22514'
        software: R epiDisplay::mhor
        source: *source2
      - method: cmh
        quantity: ci_high
        printed: '0.482'
        software: R epiDisplay::mhor
        source: *source2
