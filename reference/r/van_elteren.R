# Van Elteren's test. coin::wilcox_test with blocks is another, since it ranks across them.
rows <- informative_subjects()
score <- scored(rows$response, rows$block, "modridit")
treated <- as.integer(rows$treatment) == 2
test <- answer_of(libcoin::doTest(block_moments(treated, score, rows$block), teststat = "scalar"))
z <- test$TestStatistic
routine(z = z)
# libcoin takes a small p-value from 1, and so gives 0 for it.
derived(
  statistic = z^2, p_value = chi_squared_tail(z^2, 1),
  p_greater = pnorm(z, lower.tail = FALSE), p_less = pnorm(z)
)
