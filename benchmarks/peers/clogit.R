# Rscript clogit.R PEER DATA.csv "x1 + x2" SECONDS [weighted]
# Prints the best time of repeated fits, and each term's coefficient and standard error.
arguments <- commandArgs(trailingOnly = TRUE)
peer <- arguments[1]
terms <- arguments[3]
package <- if (peer %in% c("Epi", "fixest", "gnm", "glmnet")) peer else "survival"
if (!suppressMessages(require(package, character.only = TRUE, quietly = TRUE))) {
  cat("absent\n")
  quit()
}

saved <- paste0(arguments[2], ".rds") # the next peer then starts quickly
if (!file.exists(saved)) {
  saveRDS(read.csv(arguments[2], stringsAsFactors = TRUE), saved, compress = FALSE)
}
data <- readRDS(saved)
model <- function(...) as.formula(paste("case ~", terms, ...), env = globalenv())
ready_matrix <- function() {
  x <- model.matrix(model(), data)[, -1, drop = FALSE]
  rownames(x) <- NULL
  x
}
estimates <- function(fit) cbind(coef(fit), sqrt(diag(vcov(fit))))

# With one case in each set, a Poisson model with an intercept for each set gives the same fit.
fit <- if (peer == "coxph.fit") {
  x <- ready_matrix()
  y <- Surv(rep(1, nrow(x)), data$case)
  sets <- as.integer(data$set)
  function() {
    found <- coxph.fit(x, y, sets,
      offset = NULL, init = NULL, control = coxph.control(), weights = NULL,
      method = "breslow", rownames = NULL, resid = FALSE
    )
    cbind(found$coefficients, sqrt(diag(found$var)))
  }
} else if (peer == "glmnet") {
  x <- ready_matrix()
  y <- stratifySurv(survival::Surv(ifelse(data$case == 1, 1, 2), data$case), data$set)
  function() cbind(as.matrix(coef(glmnet(x, y, family = "cox", lambda = 0))), NA)
} else if (peer == "Epi") {
  formula <- model()
  function() estimates(clogistic(formula, strata = set, data = data))
} else if (peer == "fixest") {
  setFixest_nthreads(1)
  formula <- model("| set")
  function() estimates(fepois(formula, data, vcov = "iid", ssc = ssc(FALSE), notes = FALSE))
} else if (peer == "gnm") {
  data$set <- factor(data$set)
  formula <- model()
  function() {
    found <- gnm(formula, eliminate = set, family = poisson, data = data, verbose = FALSE)
    cbind(c(coef(found)), NA)
  }
} else if ("weighted" %in% arguments[-(1:4)]) {
  formula <- model("+ strata(set)")
  function() estimates(clogit(formula, data, weights = w, method = peer))
} else {
  formula <- model("+ strata(set)")
  function() estimates(clogit(formula, data, method = peer))
}
cat("ready\n")
flush(stdout())

cpu <- function() sum(proc.time()[1:2])
spent <- 0
best <- Inf
while (spent < as.numeric(arguments[4])) {
  started <- cpu()
  fits <- 0
  while ((elapsed <- cpu() - started) < 0.1) {
    result <- suppressWarnings(fit())
    fits <- fits + 1
  }
  spent <- spent + elapsed
  best <- min(best, elapsed / fits)
}
lines <- sprintf('"%s": ["%.17g", "%.17g"]', rownames(result), result[, 1], result[, 2])
cat(sprintf(
  '{"seconds": %g, "estimates": {%s}}\n',
  best, gsub('"NA"', "null", paste(lines, collapse = ", "))
))
