# Conditional logistic regression.
if (request$firth) return(skip("survival has no routine for Firth's penalty", ".others"))
study <- subjects()
cases <- rowsum(response[study$row], study$stratum)
size <- rowsum(rep(1, length(study$row)), study$stratum)
weighted <- exists(".weights")
clustered <- is.numeric(cluster)
# clogit's exact method drops weights and refuses clusters. With one case a set, Breslow's equals it.
ties <- if (request$ties == "exact" && (weighted || clustered)) "breslow" else request$ties
if (request$ties == "exact") {
  check_size(max(size), 5e4, "subjects in a stratum")
  check_size(max(size * cases) * choose(ncol(design) + 2, 2), 1e8, "cells in clogit's recursion")
}
no_routine("rows_used", "strata_used", "profile_ci_low", "profile_ci_high", "probe_gradient", "clusters")
# clogit's residuals are those of the exact likelihood only where a stratum has one case.
one_case <- ties != "exact" || all(cases <= 1 | cases == size)
if (!one_case) no_routine("fitted")

# The default eps of 1e-9 can leave fewer than 8 correct digits.
fit_to <- function(formula, iter.max = 30, method = ties, to = study, is_main = FALSE, ...) {
  known <- list(.kept = to$kept, .weights = to$weights)
  environment(formula) <- list2env(known, parent = environment(formula))
  call <- quote(clogit(formula, to$data, subset = .kept, method = method, eps = 1e-11, iter.max = iter.max, ...))
  if (weighted && method != "exact") call$weights <- quote(.weights)
  if (is_main) note_call(replace(call, 3, list(quote(data))), environment())
  answer_of(eval(call), "clogit")
}

# Other routes to the same estimate, by the exact method.
if (ncol(design) && !clustered && length(study$row) <= 2e4) further({
  if (request$ties == "exact" && weighted && all(weights %% 1 == 0) && sum(weights[study$row]) <= 2e4) {
    repeated <- subjects(.stratum_count * .weights)
    b <- coef(fit_to(repeated$formula, method = "exact", to = repeated))
    routine(of_repeated_strata = b, .terms = names(b))
  }
  if (request$ties != "exact" && !weighted && all(cases <= 1)) {
    b <- coef(fit_to(study$formula, method = "exact"))
    routine(of_exact_ties = b, .terms = names(b))
  }
})
if (ties != request$ties && any(cases > 1)) {
  return(skip("clogit's exact method takes no weights or clusters", ".others"))
}

for (other in c("efron"[wants("efron_coef")], "breslow"[wants("breslow_coef")])) further({
  fit <- fit_to(study$formula, method = other)
  named <- function(...) setNames(list(...), paste0(other, "_", ...names()))
  se <- ifelse(is.na(coef(fit)), NA, sqrt(diag(fit$var)))
  do.call(routine, c(named(coef = coef(fit), se = se), .terms = list(names(coef(fit)))))
  do.call(routine, named(loglik = fit$loglik[2]))
})

fit <- fit_to(study$formula, is_main = TRUE)
b <- coef(fit)
# Breslow's weighted log-likelihood has -w log(w) for each case, and the exact one has not.
added <- if (ties != request$ties && weighted) sum((response * weights * log(weights))[study$row]) else 0
fit$loglik <- fit$loglik + added
as_given <- if (added == 0) routine else derived
loglik <- fit$loglik[length(fit$loglik)]
df <- sum(!is.na(b))
if (!is.finite(loglik)) give_up("no_answer", "clogit overflows, and returns no coefficient")
broke_down <- df == 0 && loglik > fit$loglik[1] + 1e-6
if (broke_down) {
  warning("clogit returns NA for every coefficient")
  loglik <- df <- NaN
}
as_given(loglik = loglik, null_loglik = fit$loglik[1])
routine(df = df)
derived(minus_2_loglik = -2 * loglik, aic = -2 * loglik + 2 * df)

if (length(b)) {
  se <- ifelse(is.na(b), NA, sqrt(diag(fit$var)))
  margin <- normal_quantile(request$level) * se
  routine(coef = b, se = se, .terms = names(b))
  if (!is.null(fit$naive.var)) {
    routine(naive_se = ifelse(is.na(b), NA, sqrt(diag(fit$naive.var))), .terms = names(b))
  }
  if (clustered) {
    used <- cases > 0 & size > 1
    G <- length(unique(cluster[study$row][study$stratum %in% sort(unique(study$stratum))[used]]))
    derived(stata_se = se * sqrt(G / (G - 1)), .terms = names(b))
  }
  derived(
    odds_ratio = exp(b), ci_low = exp(b - margin), ci_high = exp(b + margin),
    ci_low_196 = exp(b - 1.96 * se), ci_high_196 = exp(b + 1.96 * se),
    coef_ci_low = b - margin, coef_ci_high = b + margin,
    z = b / se, p_value = 2 * pnorm(-abs(b / se)), .terms = names(b)
  )
}
wald <- if (any(!is.na(b))) fit$wald.test
score <- if (any(!is.na(b)) || broke_down) fit$score
lr <- if (any(!is.na(b))) 2 * (loglik - fit$loglik[1])
routine(wald = wald, score = score)
derived(wald_p_value = chi_squared_tail(wald, df), score_p_value = chi_squared_tail(score, df))
# The log-likelihood is a running total, which is rounded at every stratum.
rounding <- if (length(size) > 1e4) length(size) * .Machine$double.eps * abs(loglik) else 0
lr_p_value <- chi_squared_tail(lr, df)
derived(lr = lr, .tolerance = rounding)
derived(lr_p_value = lr_p_value, .tolerance = chi_squared_tail(lr - rounding, df) - lr_p_value)

if (!broke_down) {
  if (wants("contrast")) report_contrasts(study, fit, request$contrast_parts, request$level)
  if (wants("curve")) report_curves(study, fit, request$curve_parts, request$level)
  if (wants("effect_wald")) report_wald_by_term(fit, se)
  if (wants("bic")) report_measures_of_fit(fit, as_given)
  if (wants("concordance")) {
    routine(concordance = fit$concordance["concordance"], concordance_se = fit$concordance["std"])
  }
} else skip("clogit gave no estimate to go on from", ".others")

# The rest needs further fits, and is asked only of small studies.
if (!wants("probe_loglik")) return()
tests <- paste0("subset_", c("wald", "score", "lr"), rep(c("", "_p_value"), each = 3))
refitted <- c(tests, "probe_loglik", "probe_information", if (one_case) "fitted")
if (broke_down) return(skip("clogit gave no estimate to go on from", refitted))
if (length(study$row) > 2e4) return(skip("R refits at most 20,000 subjects", refitted))
# clogit may write b:a for a:b, and then has that term's columns in another order.
factors_of <- function(names) lapply(strsplit(as.character(names), ":"), sort)
column <- match(factors_of(names(b)), factors_of(colnames(design)))

if (wants("subset_lr")) further({
  term <- attr(design, "term")
  last <- term == term[length(term)]
  tested <- last & !is.na(b)
  wald <- score <- lr <- NULL
  if (any(tested)) {
    others <- study$formula
    others[[3]] <- call("-", others[[3]], str2lang(term[length(term)]))
    reduced <- fit_to(others)
    start <- c(ifelse(is.na(coef(reduced)), 0, coef(reduced)), numeric(sum(last)))
    score <- fit_to(study$formula, init = start, iter.max = 0)$score
    wald <- attempt(coxph.wtest(fit$var[tested, tested], b[tested]))$test
    lr <- 2 * (loglik - reduced$loglik[length(reduced$loglik)] - added)
  }
  routine(subset_wald = wald, subset_score = score)
  derived(
    subset_lr = lr, subset_lr_p_value = chi_squared_tail(lr, sum(tested)),
    subset_wald_p_value = chi_squared_tail(wald, sum(tested)),
    subset_score_p_value = chi_squared_tail(score, sum(tested))
  )
})

further({
  probed <- fit_to(study$formula, init = request$probe[column], iter.max = 0)
  as_given(probe_loglik = probed$loglik[1] + added)
  root <- tryCatch(chol(if (is.null(probed$naive.var)) probed$var else probed$naive.var), error = function(error) NULL)
  if (is.null(root)) no_routine("probe_information") # clogit returns only its inverse
  if (!is.null(root)) derived(probe_information = diag(chol2inv(root)), .terms = names(b))
})

if (one_case) {
  chance <- response[study$row] - residuals(fit)
  mixed <- study$stratum %in% sort(unique(study$stratum))[cases < size | ties != "exact"]
  fitted <- replace(response, study$row[mixed], chance[mixed])
  derived(fitted = fitted, .terms = seq_along(response) - 1)
}

if (wants("predicted")) {
  odds <- exp(fit$linear.predictors - ave(fit$linear.predictors, study$stratum, FUN = max))
  derived(predicted = by_row(study, ave(odds, study$stratum, FUN = proportions)), .terms = seq_along(response) - 1)
  if (one_case) derived(residual = response - fitted, .terms = seq_along(response) - 1)
  if (!one_case) no_routine("residual")
}
if (wants("displacement")) {
  if (ties == "exact" && any(cases > 1)) no_routine("displacement", "dfbeta_min", "dfbeta_max")
  else further(report_influence(study, fit_to(study$formula, method = sub("exact", "breslow", ties), x = TRUE)))
}
if (wants("crude_odds_ratio")) further(report_table(study, fit_to, request$level))
if (wants("sequential_lr")) further(report_sequential(study, fit_to))

# For pairs, logistic regression on the differences has the same estimate.
plain <- ties == "exact" && !is.numeric(offset)
if (plain && df > 0 && df == length(b) && all(size == 2) && any(cases == 1)) {
  rows <- matrix(study$row[order(study$stratum, -response[study$row])], nrow = 2)
  differences <- design[rows[1, cases == 1], ] - design[rows[2, cases == 1], ]
  case_first <- rep(1, sum(cases == 1))
  if (length(case_first) == 1) differences <- t(differences)
  logit <- tryCatch(
    glm(case_first ~ 0 + differences, binomial, epsilon = 1e-13, maxit = 50),
    warning = function(separated) NULL
  )
  if (!is.null(logit)) routine(logit_of_differences = coef(logit), .terms = colnames(design))
}
