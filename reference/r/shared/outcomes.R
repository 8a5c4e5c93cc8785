# Calling routines: the call that the report shows, and the ways in which it can lack an answer.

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

# PropCIs bisects until its step is under 1e-7, or its statistic is within 1e-6 of the critical value.
# A score limit moves away from the estimate at most as the square of that value.
bisection_error <- function(limits, estimate, critical) {
  pmax(1e-7, 1e-6 * 2 * abs(limits - estimate) / critical)
}

# Notes a routine's call for the report, with the values of its formula and its options.
note_call <- function(call, where) {
  given <- as.list(call)[-1]
  has_dots <- as.character(given) == "..."
  if (any(has_dots)) given <- c(given[!has_dots], eval(quote(list(...)), where))
  is_option <- grepl("^(request[$].*|formula|(100 . )?level|method|iter.max|mu|measure)$", as.character(given))
  given[is_option] <- lapply(given[is_option], eval, where)
  text <- deparse1(as.call(c(call[[1]], given)))
  if (!grepl('"(greater|less)"', text)) .calls <<- union(.calls, gsub("  +", " ", text))
}

# Calls a routine. If it stops, that is R's answer, whereas any other error is this script's fault.
answer_of <- function(call, name = deparse(substitute(call)[[1]])) {
  if (missing(name)) note_call(substitute(call), parent.frame())
  tryCatch(call, error = function(error) {
    exhausted <- grepl("cannot allocate|memory|stack usage", conditionMessage(error))
    state <- if (exhausted) "over_limit" else "no_answer"
    give_up(state, name, " stopped: ", conditionMessage(error))
  })
}

# Calls a routine that gives only some of the quantities. If it stops, they are NULL.
attempt <- function(call) {
  name <- deparse(substitute(call)[[1]])
  note_call(substitute(call), parent.frame())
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
