# Runs scripts, and writes what each one would print: Rscript run.R JOBS RESULTS
# Both files hold a JSON object on each line. A job has `code`, and `data` as columns.
# This file keeps to a scope of its own, so that scripts have the global one, as at a prompt.
local({
  # Any value as lists and vectors, with the names that it prints.
  plain <- function(value) {
    if (isS4(value)) return(list(log_bf10 = value@bayesFactor$bf))
    if (is.matrix(value) || is.data.frame(value)) {
      column <- function(j) if (is.matrix(value)) value[, j] else unclass(value)[[j]]
      columns <- lapply(seq_len(ncol(value)), function(j) I(as.vector(column(j))))
      return(list(rows = as.list(rownames(value)), names = as.list(colnames(value)), columns = columns))
    }
    is_data <- function(part) !is.null(part) && (is.atomic(part) || is.list(part))
    if (is.list(value)) return(lapply(Filter(is_data, unclass(value)), plain))
    if (is.null(names(value))) I(as.vector(value)) else as.list(unclass(value))
  }

  run <- function(job) {
    rm(list = ls(globalenv()), envir = globalenv())
    assign("data", list2DF(as.list(job$data)), globalenv())
    printed <- list()
    for (call in parse(text = job$code, keep.source = FALSE)) {
      result <- tryCatch(withVisible(eval(call, globalenv())), error = identity)
      if (inherits(result, "error")) {
        return(list(error = paste0(substr(deparse1(call), 1, 80), ": ", conditionMessage(result))))
      }
      if (result$visible) {
        printed <- c(printed, list(list(call = deparse1(call), value = plain(result$value))))
      }
    }
    list(printed = printed)
  }

  paths <- commandArgs(trailingOnly = TRUE)
  results <- file(paths[2], "w")
  for (line in readLines(paths[1], encoding = "UTF-8")) {
    job <- jsonlite::fromJSON(line)
    failure <- function(error) list(error = conditionMessage(error))
    capture.output(result <- tryCatch(suppressMessages(suppressWarnings(run(job))), error = failure))
    writeLines(jsonlite::toJSON(result, digits = I(17), auto_unbox = TRUE, na = "null"), results)
  }
  close(results)
})
