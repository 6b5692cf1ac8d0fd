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

  # How far the deviance rises when each coefficient in turn is held at each of its two limits.
  deviance_rises <- function(fit, limits) {
    design <- model.matrix(fit)[, !is.na(coef(fit)), drop = FALSE]
    signs <- 2 * fit$y - 1
    mapply(rep(seq_len(ncol(design)), each = 2), limits, FUN = function(j, limit) {
      basis <- qr.Q(qr(design[, -j, drop = FALSE], tol = 0))[, seq_len(ncol(design) - 1), drop = FALSE]
      offset <- limit * drop(design[, j] - basis %*% crossprod(basis, design[, j]))
      eta <- function(b) offset + drop(basis %*% b)
      loss <- function(b) -2 * sum(plogis(signs * eta(b), log.p = TRUE))
      slope <- function(b) -2 * drop(crossprod(basis, fit$y - plogis(eta(b))))
      curve <- function(b) 2 * crossprod(basis * sqrt(dlogis(eta(b))))
      start <- crossprod(basis, fit$linear.predictors)
      (if (length(start)) nlminb(start, loss, slope, curve)$objective else loss(start)) - deviance(fit)
    })
  }

  run <- function(job) {
    rm(list = ls(globalenv()), envir = globalenv())
    list2env(list(data = list2DF(as.list(job$data)), deviance_rises = deviance_rises), globalenv())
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
