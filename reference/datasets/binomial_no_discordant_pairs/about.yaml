format: 1
title: A binomial test with no trials
kind: hard
source: Invented
notes: Only one outcome can occur, so its exact p-value is 1.
formula: case ~ exposed + strata(pair)
expected:
  binomial:
    p_value: 1.0
r_faults:
  - method: binomial
    quantities: [p_value, p_one_sided, p_greater, p_less, mid_p_value, ci_low, ci_high]
    cause: R's tests refuse data in which no pair differs
    evidence: binom.test and exactci::binom.exact refuse zero trials. The only possible outcome
      has probability 1.
