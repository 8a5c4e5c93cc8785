# Text is UTF-8, and levels are sorted alike on every machine.
for (locale in c("C.UTF-8", "en_US.UTF-8")) {
  if (!l10n_info()[["UTF-8"]]) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
}
invisible(Sys.setlocale("LC_COLLATE", "C"))
options(contrasts = c("contr.treatment", "contr.poly"), useFancyQuotes = FALSE)

# Runs one method and prints its numbers. An error ends that method alone.
analysis <- function(method, request, run) {
  .answers <<- list()
  .calls <<- warnings <- character()
  state <- tryCatch(
    withCallingHandlers({ run(request); c("ok", "") }, warning = function(warning) {
      warnings <<- union(warnings, conditionMessage(warning))
      invokeRestart("muffleWarning")
    }),
    error = function(error) c(c(error$state, "failed")[1], conditionMessage(error))
  )
  for (text in c(warnings, state[2])) if (nzchar(text)) message(method, ": ", text)
  if (state[1] == "ok") writeLines(as.character(unlist(Map(function(name, it) {
    shown <- if (is.character(it$value)) it$value else sprintf("%.17g", it$value)
    paste(method, name, it$terms, shown, it$origin, sep = "\t")
  }, names(.answers), .answers))))
  invisible(list(state = state, warnings = warnings, calls = .calls, answers = .answers))
}

# Each number is what a packaged routine returned, or is derived from that by one line of
# arithmetic. NULL means that the routine gave none. `.tolerance` is the error that it allows.
routine <- function(...) answer("routine", ...)
derived <- function(...) answer("derived", ...)
answer <- function(.origin, ..., .terms = NULL, .tolerance = NULL) {
  .answers[...names()] <<- Map(function(value, tolerance) {
    if (.origin != "skipped") value <- if (length(value)) replace(as.double(value), is.na(value), NaN) else NaN
    list(value = value, terms = as.character(.terms), origin = .origin, tolerance = tolerance)
  }, list(...), if (length(.tolerance)) .tolerance else 0)
}
