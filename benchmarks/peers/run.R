# Times one peer function: Rscript run.R FILE FUNCTION FOLDER. The folder has spec.json and data.csv.
arguments <- commandArgs(trailingOnly = TRUE)
suppressPackageStartupMessages(source(arguments[1]))
spec <- jsonlite::fromJSON(file.path(arguments[3], "spec.json"))
csv <- file.path(arguments[3], "data.csv")
data <- if (file.exists(csv)) read.csv(csv, stringsAsFactors = TRUE, na.strings = "", check.names = FALSE)
peer <- get(arguments[2])

seconds <- numeric()
repeat {
  start <- Sys.time()
  result <- suppressMessages(peer(spec, data))
  seconds <- c(seconds, as.numeric(Sys.time() - start, units = "secs"))
  if (sum(seconds) > 10 || (length(seconds) > 3 && sum(seconds) > 1)) break
}
# The first call also compiles.
timed <- if (length(seconds) > 1) seconds[-1] else seconds
reply <- list(seconds = median(timed), answer = as.numeric(unlist(result$answer)))
jsonlite::write_json(reply, file.path(arguments[3], "reply.json"), digits = NA, na = "null")
