# The signed-rank test. coin gives what wilcox.test does not: exact tests with ties, and Pratt's.
pairs <- given <- paired_values()
# wilcox.test would subtract mu in binary, and miss the differences that equal it.
if (request$mu != 0) pairs <- list(first = differences_as_written(given, request$mu), second = 0 * given$first)
digits <- digits_as_written(pairs$first, pairs$second)
by_stats <- function(...) {
  attempt(wilcox.test(pairs$first, pairs$second, paired = TRUE, digits.rank = digits, ...))
}
by_coin <- function(d, ...) attempt(coin::wilcoxsign_test(d ~ I(0 * d), zero.method = "Pratt", ...))
coin_p_value <- function(test) if (!is.null(test)) coin::pvalue(test)
d <- signif(pairs$first - pairs$second, min(digits, 22))
n <- sum(d != 0)

if (wants("p_value")) {
  exact <- function(side) {
    if (n == length(d) && !anyDuplicated(abs(d))) return(by_stats(exact = TRUE, alternative = side)$p.value)
    coin_p_value(by_coin(d[d != 0], distribution = "exact", alternative = side))
  }
  p_value <- exact("two.sided")
  routine(p_value = p_value, p_greater = exact("greater"), p_less = exact("less"))
}

normal <- by_stats(exact = FALSE, correct = FALSE)
v <- normal$statistic
centered <- v - n * (n + 1) / 4
z <- sign(centered) * qnorm(normal$p.value / 2, lower.tail = FALSE)
routine(
  statistic = v, normal_p_value = normal$p.value,
  corrected_normal_p_value = by_stats(exact = FALSE, correct = TRUE)$p.value
)
derived(smaller_rank_sum = min(v, n * (n + 1) / 2 - v), centered_statistic = centered, z = z)
no_routine("nonzero_pairs", "t_p_value")

pratt <- c("pratt_statistic", "pratt_z", "pratt_normal_p_value")
if (n == length(d)) { # with no zeros, Pratt's test is the same test
  routine(pratt_statistic = v, pratt_normal_p_value = normal$p.value)
  derived(pratt_z = z)
  if (wants("pratt_p_value")) routine(pratt_p_value = p_value)
} else if (length(d) > 2e4) {
  skip("coin is given at most 20,000 pairs", pratt)
} else {
  test <- by_coin(d)
  statistic <- function(type) if (!is.null(test)) coin::statistic(test, type)
  z <- statistic("test")
  routine(pratt_statistic = statistic("linear"), pratt_z = z)
  derived(pratt_normal_p_value = if (length(z)) 2 * pnorm(-abs(z)))
  if (wants("pratt_p_value")) routine(pratt_p_value = coin_p_value(by_coin(d, distribution = "exact")))
}
# wilcox.test returns no z, and it cannot be had from a p-value that underflows.
if (isTRUE(normal$p.value < 1e-300)) no_routine("z", if (n == length(d)) "pratt_z")

if (wants("equivalence_p_value")) {
  one_sided <- function(mu, side) {
    d <- differences_as_written(given, mu)
    c(coin_p_value(by_coin(d[d != 0], distribution = "exact", alternative = side)), NaN)[1]
  }
  margin <- abs(request$mu)
  derived(equivalence_p_value = max(one_sided(-margin, "greater"), one_sided(margin, "less")))
}

# With ties or zeros, wilcox.test gives another estimate and other limits. With too few pairs it
# gives limits at a lower level.
if (wants("hodges_lehmann")) {
  no_routine("hodges_lehmann", "typical_difference")
  unshifted <- differences_as_written(given, 0)
  untied <- all(unshifted != 0) && !anyDuplicated(abs(unshifted))
  estimated <- function(...) attempt(wilcox.test(unshifted, conf.int = TRUE, conf.level = request$level, ...))
  if (wants("ci_low")) {
    no_routine("ci_low", "ci_high")
    if (untied) {
      test <- estimated(exact = TRUE)
      routine(hodges_lehmann = test$estimate)
      if (2^-length(unshifted) < (1 - request$level) / 2) {
        routine(ci_low = test$conf.int[1], ci_high = test$conf.int[2])
      }
    }
  } else if (untied) {
    tolerance <- 1e-12 * median(abs(unshifted))
    limits <- estimated(exact = FALSE, tol.root = tolerance)$conf.int
    routine(normal_ci_low = limits[1], normal_ci_high = limits[2])
  } else {
    no_routine("normal_ci_low", "normal_ci_high")
  }
}
