# The ways in which a method can lack an answer.

# Says why R is not asked for these quantities. ".others" stands for all that it does not give.
skip <- function(reason, ...) {
  do.call(answer, c("skipped", sapply(c(...), function(name) reason, simplify = FALSE)))
}

# No packaged routine gives these, so the oracle judges them alone.
no_routine <- function(...) skip("no R routine", ...)

give_up <- function(state, ...) stop(errorCondition(paste0(...), state = state))

check_size <- function(size, limit, unit) {
  limit_text <- format(limit, big.mark = ",", scientific = FALSE)
  if (size > limit) give_up("over_limit", "R is given at most ", limit_text, " ", unit)
}

# Calls a routine. If it stops, that is R's answer, whereas any other error is this script's fault.
answer_of <- function(call, name = deparse(substitute(call)[[1]])) {
  tryCatch(call, error = function(error) {
    exhausted <- grepl("cannot allocate|memory|stack usage", conditionMessage(error))
    state <- if (exhausted) "over_limit" else "no_answer"
    give_up(state, name, " stopped: ", conditionMessage(error))
  })
}

# Calls a routine that gives only some of the quantities. If it stops, they are NULL.
attempt <- function(call) {
  name <- deparse(substitute(call)[[1]])
  if (grepl("::", name)) loadNamespace(sub("::.*", "", name)) # a missing package is no answer of R's
  tryCatch(answer_of(call, name), error = function(error) {
    if (error$state != "no_answer") stop(error)
    warning(conditionMessage(error), call. = FALSE)
    NULL
  })
}

# Reports those of the quantities that a user's analyse() gave as numbers.
report_all <- function(result, quantities) {
  for (name in quantities) {
    value <- as.list(result)[[name]]
    if (length(value) && (is.numeric(value) || all(is.na(value)))) {
      do.call(routine, setNames(list(value, names(value)), c(name, ".terms")))
    }
  }
}

# Runs further fits. If one of them stops, R's other numbers stand.
further <- function(code) tryCatch(code, error = function(error) {
  if (is.null(error$state)) stop(error)
  warning(conditionMessage(error), call. = FALSE)
  skip("a further fit stopped in R", ".others")
})
