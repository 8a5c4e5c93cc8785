format: 1
title: McNemar's test with no discordant pair
kind: hard
source: Invented
notes: The statistic is 0/0, with or without a continuity correction.
formula: case ~ exposed + strata(pair)
expected:
  mcnemar:
    statistic: .nan
    p_value: .nan
r_faults:
  - method: binomial
    quantities: [p_value, p_one_sided, p_greater, p_less, mid_p_value, ci_low, ci_high]
    cause: R's tests refuse data in which no pair differs
    evidence: binom.test and exactci::binom.exact refuse zero trials. The only possible outcome
      has probability 1.
