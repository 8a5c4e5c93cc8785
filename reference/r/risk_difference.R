# The Mantel-Haenszel risk difference, with Sato's variance.
counts <- group_tables()
fit <- mantel_haenszel(counts, "RD", request$level)
routine(estimate = fit$beta, se = fit$se)
if (isTRUE(fit$se == 0)) { # rma.mh gives limits of no width
  no_routine("ci_low", "ci_high", "statistic", "p_value")
} else {
  routine(ci_low = fit$ci.lb, ci_high = fit$ci.ub, statistic = fit$zval, p_value = fit$pval)
}

# The packages in use have the other limits only for a single table.
if (dim(counts)[3] == 1) {
  table <- counts[, , 1]
  score <- attempt(PropCIs::diffscoreci(table[1, 1], sum(table[1, ]), table[2, 1], sum(table[2, ]), request$level))
  error <- bisection_error(score$conf.int, c(fit$beta), normal_quantile(request$level)^2)
  routine(mn_ci_low = score$conf.int[1], mn_ci_high = score$conf.int[2], .tolerance = error)
  newcombe <- attempt(Epi::ci.pd(t(table), conf.level = request$level, print = FALSE))
  routine(newcombe_ci_low = newcombe[6], newcombe_ci_high = newcombe[7])
} else {
  no_routine("mn_ci_low", "mn_ci_high", "newcombe_ci_low", "newcombe_ci_high")
}
