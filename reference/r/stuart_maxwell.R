# The Stuart-Maxwell test.
counts <- square_table()$counts
routine(pairs = sum(counts))
diag(counts) <- 0 # pairs that agree add nothing, and coin writes out every pair
check_size(sum(counts), 2e5, "pairs that disagree")
if (sum(counts) > 5000) { # too many blocks for coin
  cell <- rep(seq_along(counts), counts)
  category <- factor(c(row(counts)[cell], col(counts)[cell]))
  test <- block_test(rep(1:0, each = length(cell)), category, factor(rep(seq_along(cell), 2)))
  routine(statistic = test$statistic)
  return(derived(df = test$df, p_value = test$p_value))
}
test <- if (sum(counts)) answer_of(coin::mh_test(counts))
df <- if (sum(counts)) test@statistic@df else 0
statistic <- if (sum(counts)) coin::statistic(test)
routine(statistic = statistic, df = df)
derived(p_value = chi_squared_tail(statistic, df)) # coin takes it from 1, and so may give 0
