# A study whose response need not be a label, as subjects, complete blocks or a square table.

# The treatment of each row, as a factor. Of two levels, the reference is the first.
treatments <- function() factor(predictor_values())

# A row for each subject, with its `treatment`, `response` and `block`. A block with one treatment
# or one response adds nothing to any statistic, and is left out.
informative_subjects <- function(treatment = treatments()) {
  varies <- function(x) stratum %in% stratum[x != x[match(stratum, stratum)]]
  times <- count * stratum_count * (varies(as.integer(treatment)) & varies(response))
  check_size(sum(times), 2e6, "subjects")
  rows <- rep(seq_along(times), times)
  block <- stratum[rows] + max(stratum) * (sequence(times) %% stratum_count[rows])
  data.frame(treatment = treatment[rows], response = response[rows], block = factor(block))
}

# The blocks that have every treatment: `values` has a row for each, and a column per treatment.
complete_blocks <- function(values = response, treatment = treatments()) {
  stopifnot("a block must hold each treatment once" = !anyDuplicated(stratum * nlevels(treatment) + as.integer(treatment)))
  laid_out <- matrix(NA_real_, max(stratum), nlevels(treatment))
  laid_out[cbind(stratum, as.integer(treatment))] <- values
  complete <- complete.cases(laid_out)
  copies <- stratum_count[!duplicated(stratum)][complete]
  list(values = laid_out[complete, , drop = FALSE], copies = copies, incomplete = sum(!complete))
}

# The same, with each block as often as it occurs.
every_block <- function(blocks) {
  check_size(sum(blocks$copies), 2e5, "blocks")
  blocks$values[rep(seq_along(blocks$copies), blocks$copies), , drop = FALSE]
}

# Counts the pairs by the categories of their members, whose `scores` are their values. Either a
# label tells the members apart and the predictor is counted, or the predictor does.
square_table <- function() {
  x <- frame[[predictor_column()]]
  by_label <- all(response %in% 0:1) && !anyDuplicated(2 * stratum + response)
  values <- if (!by_label) response else if (is.numeric(x)) x else as.integer(factor(x))
  pairs <- complete_blocks(values, if (by_label) factor(response) else treatments())
  scores <- sort(unique(values))
  members <- lapply(2:1, function(member) factor(match(pairs$values[, member], scores), seq_along(scores)))
  list(counts = as.table(tapply(pairs$copies, members, sum, default = 0)), scores = scores)
}

# Scores each subject as SAS does: by `values`, or by their mid-ranks within the block.
scored <- function(values, block, kind) {
  if (kind == "table") {
    shifted <- values - values[match(block, block)] # coin's variances cancel far from zero
    return(shifted / max(abs(shifted), 1e-300))
  }
  divisor <- switch(kind, rank = function(n) 1, ridit = identity, modridit = function(n) n + 1)
  ave(values, block, FUN = function(x) rank(x) / divisor(length(x)))
}

# The sum of x * y with its mean and covariance within blocks. Each is a factor or a score. libcoin is
# the engine of coin, whose own check of the blocks takes time in the square of their number.
block_moments <- function(x, y, block) {
  columns <- function(v) if (is.factor(v)) diag(nlevels(v))[v, , drop = FALSE] else matrix(as.double(v))
  libcoin::LinStatExpCov(columns(x), columns(y), block = block)
}

# Tests `x` against `y` within blocks. This is coin::cmh_test, but with scores that may differ
# between blocks. libcoin does not return `df`, the rank of the covariance.
block_test <- function(x, y, block) {
  if (!length(block) || length(unique(x)) < 2 || length(unique(y)) < 2) return(list(df = 0))
  moments <- block_moments(x, y, block)
  sizes <- eigen(vcov(moments), symmetric = TRUE, only.values = TRUE)$values
  df <- sum(sizes > max(moments$tol * sizes[1], 0))
  if (!df) return(list(df = 0))
  statistic <- attempt(libcoin::doTest(moments, teststat = "quadratic"))$TestStatistic
  list(statistic = statistic, df = df, p_value = chi_squared_tail(statistic, df))
}
