# The Cochran-Mantel-Haenszel test.
if (wants("df") || wants("row_means_df") || !is.null(request$score_kind)) {
  # Any response, and any scores. A number is its own score, and a factor's levels have 1, 2, 3.
  x <- frame[[predictor_column()]]
  rows <- informative_subjects(factor(x))
  natural <- list(if (is.numeric(x)) sort(unique(x)) else seq_len(nlevels(factor(x))), sort(unique(response)))
  row_values <- (if (is.null(request$row_scores)) natural[[1]] else request$row_scores)[rows$treatment]
  column <- match(rows$response, natural[[2]])
  column_values <- (if (is.null(request$column_scores)) natural[[2]] else request$column_scores)[column]
  kind <- if (is.null(request$score_kind)) "table" else request$score_kind
  against <- function(x, kind) block_test(x, scored(column_values, rows$block, kind), rows$block)
  if (wants("row_means")) {
    means <- against(rows$treatment, kind)
    routine(row_means = means$statistic)
    derived(row_means_df = means$df, row_means_p_value = means$p_value)
  }
  if (wants("rank_row_means")) {
    routine(
      rank_row_means = against(rows$treatment, "rank")$statistic,
      modridit_row_means = against(rows$treatment, "modridit")$statistic
    )
  }
  if (wants("correlation")) {
    trend <- against(scored(row_values, rows$block, kind), kind)
    routine(correlation = trend$statistic)
    derived(correlation_p_value = trend$p_value)
  }
  if (wants("df")) {
    general <- block_test(rows$treatment, factor(column), rows$block)
    routine(general = general$statistic, statistic = general$statistic)
    derived(df = general$df, general_p_value = general$p_value, p_value = general$p_value)
    # mantelhaen.test needs two strata and a covariance of full rank.
    if (general$df == prod(lengths(natural) - 1) && nlevels(rows$block) %in% 2:1e4) {
      test <- attempt(mantelhaen.test(table(rows$treatment, column, rows$block), correct = FALSE))
      routine(statistic = test$statistic, p_value = test$p.value)
    }
  }
  if (wants("df") || wants("row_means_df")) return()
}

# The response is a label.
tables <- stratum_tables()
counts <- every_stratum(tables)
strata <- dim(counts)[3]
test <- attempt(mantelhaen.test(two_or_more(counts), correct = FALSE, conf.level = request$level))
routine(statistic = test$statistic, p_value = test$p.value)

# SAS's three statistics, by libcoin, which is the engine of coin::cmh_test.
cell <- which(counts > 0, arr.ind = TRUE)
block <- structure(cell[, 3], levels = as.character(seq_len(strata)), class = "factor")
moments <- function(scores) {
  x <- as.matrix(1.0 * scores)[cell[, 1], , drop = FALSE]
  y <- matrix(as.double(cell[, 2] == 1))
  if (strata) attempt(libcoin::LinStatExpCov(x, y, weights = counts[cell], block = block))
}
quadratic <- function(moments) if (strata) attempt(libcoin::doTest(moments, teststat = "quadratic"))
linear <- moments(tables$scores - min(tables$scores))
trend <- quadratic(linear)
general <- if (nrow(counts) == 2) trend else quadratic(moments(diag(nrow(counts))))
routine(general = general$TestStatistic, general_p_value = general$p.value)
if (is.null(request$score_kind)) {
  # With two columns, equal row means and no association are one hypothesis.
  routine(row_means = general$TestStatistic, row_means_p_value = general$p.value)
  if (wants("correlation")) routine(correlation = trend$TestStatistic, correlation_p_value = trend$p.value)
}
if (!wants("odds_ratio")) return()

excess <- linear$LinearStatistic - linear$Expectation
z <- sign(excess) * sqrt(as.double(test$statistic))
always <- (abs(excess) - 0.5)^2 / linear$Covariance
wide <- test$estimate * (test$conf.int / test$estimate)^(1.96 / normal_quantile(request$level))
routine(odds_ratio = test$estimate, ci_low = test$conf.int[1], ci_high = test$conf.int[2])
derived(
  p_greater = pnorm(z, lower.tail = FALSE), p_less = pnorm(z),
  always_corrected_statistic = always, always_corrected_p_value = chi_squared_tail(always, 1),
  ci_low_196 = wide[1], ci_high_196 = wide[2]
)
if (strata <= 1e4) {
  corrected <- attempt(mantelhaen.test(two_or_more(counts), correct = TRUE))
  routine(corrected_statistic = corrected$statistic, corrected_p_value = corrected$p.value)
} else {
  skip("R repeats this test for at most 10,000 strata", "corrected_statistic", "corrected_p_value")
}

if (wants("breslow_day")) {
  fit <- if (strata > 1 && is.finite(log(test$estimate))) {
    attempt(metafor::rma.mh(
      ai = counts[1, 1, ], bi = counts[1, 2, ], ci = counts[2, 1, ], di = counts[2, 2, ]
    ))
  }
  routine(
    breslow_day = fit$BD, breslow_day_p_value = fit$BDp, tarone = fit$TA, tarone_p_value = fit$TAp
  )
}
