# McNemar's test, with the odds ratio and the difference in proportions.
pairs <- paired_table()
b <- pairs[1, 2]
c <- pairs[2, 1]
n <- sum(pairs)
routine(
  pairs_both = pairs[1, 1], pairs_first_only = b, pairs_second_only = c, pairs_neither = pairs[2, 2]
)
derived(smaller_discordant_count = min(b, c))

plain <- answer_of(mcnemar.test(pairs, correct = FALSE))
corrected <- answer_of(mcnemar.test(pairs, correct = TRUE))
z <- sign(b - c) * sqrt(plain$statistic)
routine(
  statistic = plain$statistic, p_value = plain$p.value,
  corrected_statistic = corrected$statistic, corrected_p_value = corrected$p.value
)
derived(
  z = z, p_greater = pnorm(z, lower.tail = FALSE), p_less = pnorm(z),
  corrected_z = sqrt(corrected$statistic),
  p_value_of_rounded_statistic = chi_squared_tail(round(plain$statistic, 4), 1)
)
if (b == c) { # where mcnemar.test makes no correction
  no_routine("always_corrected_statistic", "always_corrected_p_value")
} else {
  routine(
    always_corrected_statistic = corrected$statistic, always_corrected_p_value = corrected$p.value
  )
}

exact <- attempt(exact2x2::exact2x2(matrix(c(0, c, b, 0), 2), paired = TRUE))
routine(odds_ratio = exact$estimate, exact_p_value = exact$p.value)
quantile <- normal_quantile(request$level)
fit <- if (b > 0 && c > 0) glm(cbind(b, c) ~ 1, binomial, start = log(b / c))
limit <- function(errors) if (!is.null(fit)) exp(coef(fit) + errors * sqrt(vcov(fit)[1]))
derived(
  ci_low = limit(-quantile), ci_high = limit(quantile),
  ci_low_196 = limit(-1.96), ci_high_196 = limit(1.96)
)

wald <- PropCIs::diffpropci.Wald.mp(c, b, n, request$level)
limits <- wald$conf.int
routine(difference = wald$estimate, difference_ci_low = limits[1], difference_ci_high = limits[2])
derived(
  difference_se = diff(limits) / (2 * quantile),
  widened_ci_low = limits[1] - 1 / n, widened_ci_high = limits[2] + 1 / n
)
tango <- attempt(PropCIs::scoreci.mp(c, b, n, request$level))$conf.int
routine(tango_ci_low = tango[1], tango_ci_high = tango[2], .tolerance = bisection_error(tango, (b - c) / n, quantile))
