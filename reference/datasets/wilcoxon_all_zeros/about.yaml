format: 1
title: Differences that are all zero
kind: hard
source: Invented
notes: With nothing to rank, the sum is 0 and its exact p-value is 1.
formula: after ~ value + strata(pair)
expected:
  wilcoxon:
    statistic: 0.0
    p_value: 1.0
r_faults:
  - method: wilcoxon
    quantities: [p_value, p_greater, p_less, pratt_statistic, pratt_p_value]
    cause: R's tests refuse data in which no pair differs
    evidence: coin::wilcoxsign_test stops when every difference is zero. The only possible rank
      sum is 0, which has probability 1.
