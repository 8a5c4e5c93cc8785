# Exact inference on the odds ratio: for pairs, for one table, or for several strata.
tables <- stratum_tables()
level <- request$level
if (wants("approximate_odds_ratio")) {
  counts <- two_or_more(every_stratum(tables))
  test <- attempt(mantelhaen.test(counts, correct = FALSE, conf.level = level))
  return(routine(
    approximate_odds_ratio = test$estimate, normal_p_value = test$p.value,
    approximate_ci_low = test$conf.int[1], approximate_ci_high = test$conf.int[2]
  ))
}

paired <- all(colSums(tables$counts, dims = 2) == 2)
if (paired) {
  b <- sum(tables$counts[1, 1, ] * tables$copies)
  n <- sum(tables$copies)
  pairs <- matrix(c(0, n - b, b, 0), 2)
  exact <- function(...) attempt(exact2x2::exact2x2(pairs, paired = TRUE, conf.level = level, ...))
  observed <- dbinom(b, n, 0.5)
} else {
  counts <- two_or_more(every_stratum(tables))
  if (sum(tables$copies) == 1) {
    one <- counts[, , 1]
    exact <- function(...) attempt(fisher.test(one, conf.level = level, ...))
    observed <- dhyper(one[1, 1], sum(one[, 1]), sum(one[, 2]), sum(one[1, ]))
  } else {
    margins <- rbind(colSums(counts), counts[, 1, ] + counts[, 2, ])
    check_size(sum(apply(margins, 2, min)), 2e4, "outcomes over several strata")
    exact <- function(...) attempt(mantelhaen.test(counts, exact = TRUE, conf.level = level, ...))
  }
}

# These routines leave uniroot at its default tolerance. They solve for the ratio or, above 1, for
# its reciprocal; for pairs, for ratio / (1 + ratio).
solver_error <- function(ratio) .Machine$double.eps^0.25 * (if (paired) 1 + ratio else pmax(1, ratio))^2
test <- exact()
ratio <- as.double(c(test$estimate, test$conf.int))[1:3]
error <- if (paired) 0 else solver_error(ratio)
routine(odds_ratio = ratio[1], ci_low = ratio[2], ci_high = ratio[3], .tolerance = error)
derived(
  log_odds_ratio = log(ratio[1]), log_ci_low = log(ratio[2]), log_ci_high = log(ratio[3]),
  .tolerance = error / ratio
)
greater <- exact(alternative = "greater")$p.value
less <- exact(alternative = "less")$p.value
score <- if (paired) mcnemar.test(pairs, correct = FALSE) else attempt(mantelhaen.test(counts, correct = FALSE))
routine(p_value = test$p.value, p_greater = greater, p_less = less, score = score$statistic)
derived(central_p_value = if (length(less)) min(1, 2 * greater, 2 * less))

no_routine("median_unbiased_odds_ratio", "score_p_value", "sas_score_mid_p_value")
if (paired || sum(tables$copies) == 1) {
  mid_p <- if (paired) exact(midp = TRUE) else attempt(exact2x2::exact2x2(one, midp = TRUE, conf.level = level))
  limits <- mid_p$conf.int
  routine(table_probability = observed, mid_p_value = mid_p$p.value)
  routine(mid_p_ci_low = limits[1], mid_p_ci_high = limits[2], .tolerance = solver_error(limits))
  derived(sas_mid_p_value = test$p.value - observed / 2)
} else {
  no_routine("table_probability", "mid_p_value", "sas_mid_p_value", "mid_p_ci_low", "mid_p_ci_high")
}
