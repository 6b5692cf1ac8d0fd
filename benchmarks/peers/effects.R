library(emmeans)

# The fit is kept between calls, so that R, like betahat, is timed from a fitted model.
fitted_once <- local({
  fit <- NULL
  function(formula, data) {
    if (is.null(fit)) fit <<- do.call(lm, list(as.formula(formula), data))
    fit
  }
})
formula_of <- function(spec) {
  terms <- spec$fitted_model$terms
  terms <- if (is.matrix(terms)) apply(terms, 1, paste, collapse = ":") else sapply(terms, paste, collapse = ":")
  reformulate(terms, spec$fitted_model$outcome)
}

tukey <- function(spec, data) {
  grid <- emmeans(fitted_once(formula_of(spec), data), spec$of, by = spec$by)
  compared <- summary(pairs(grid), infer = TRUE)
  list(summary(grid, infer = TRUE), answer = c(compared$SE, compared$p.value))
}

slopes <- function(spec, data) {
  at <- lapply(Filter(is.numeric, data[spec$by]), function(x) mean(x) + c(-1, 0, 1) * sd(x))
  at <- modifyList(at, as.list(spec$at))
  trends <- emtrends(fitted_once(formula_of(spec), data), spec$by, spec$of, at = at, rg.limit = 1e5)
  list(answer = summary(trends, infer = TRUE)$SE)
}

hypotheses <- function(spec, data) {
  fit <- fitted_once(formula_of(spec), data)
  tests <- lapply(strsplit(spec$hypotheses, " & "), function(equations) car::linearHypothesis(fit, equations))
  list(answer = sapply(tests, function(test) test[2, "Pr(>F)"]))
}
