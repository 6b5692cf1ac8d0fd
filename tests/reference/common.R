# Shared by the reference scripts. Run each from this folder: Rscript linear.R
library(jsonlite)

dataset <- function(name) {
  as.data.frame(fromJSON(file.path("..", "data", paste0(name, ".json"))), stringsAsFactors = TRUE)
}

# Each double to 17 digits, since jsonlite stops at 15. Wrap a one-item vector in I() to keep a list.
exact <- function(x) {
  if (is.data.frame(x)) return(lapply(seq_len(nrow(x)), function(i) exact(as.list(x[i, , drop = FALSE]))))
  if (is.matrix(x)) return(lapply(seq_len(nrow(x)), function(i) exact(I(x[i, ]))))
  if (is.list(x)) return(lapply(x, exact))
  if (!is.numeric(x)) return(x)
  text <- ifelse(is.finite(x), sprintf("%.17g", as.numeric(x)), "null")
  if (length(x) != 1 || inherits(x, "AsIs")) text <- paste0("[", paste(text, collapse = ","), "]")
  structure(unname(text), class = "json")
}

# One top-level entry a line.
write_reference <- function(results, name) {
  entry <- function(key) paste0(
    toJSON(unbox(key)), ": ",
    toJSON(exact(results[[key]]), auto_unbox = TRUE, json_verbatim = TRUE, null = "null", na = "null")
  )
  lines <- paste(sapply(names(results), entry), collapse = ",\n")
  writeLines(c("{", lines, "}"), paste0(name, ".json"))
}
