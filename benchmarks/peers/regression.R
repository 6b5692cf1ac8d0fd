library(boot)
library(splines)

linear <- function(spec, data) {
  fit <- lm(as.formula(spec$model), data)
  residuals <- rstandard(fit)
  report <- list(
    summary(fit), confint(fit), car::Anova(fit), car::vif(fit), cooks.distance(fit),
    lmtest::resettest(fit), lmtest::bptest(fit), lmtest::dwtest(fit, exact = FALSE),
    if (length(residuals) <= 5000) shapiro.test(residuals)
  )
  list(answer = c(report[[1]]$r.squared, sum(coef(report[[1]])[, 2])))
}

logistic_profile <- function(spec, data) {
  fit <- glm(as.formula(spec$model), binomial, data)
  list(summary(fit), answer = t(confint(fit)))
}

firth <- function(spec, data) {
  fit <- glm(as.formula(spec$model), binomial, data, method = brglm2::brglmFit, type = "AS_mean")
  list(summary(fit), answer = coef(fit))
}

# With a refit for each term's test, and one for Box-Tidwell.
firth_with_tests <- function(spec, data) {
  fit <- glm(as.formula(spec$model), binomial, data, method = brglm2::brglmFit, type = "AS_mean", x = TRUE)
  refit <- function(X) brglm2::brglmFit(X, fit$y, family = binomial(), control = list(type = "AS_mean"))$deviance
  X <- fit$x
  tests <- c(sapply(2:ncol(X), function(j) refit(X[, -j])), refit(cbind(X, X[, -1] * log(X[, -1]))))
  list(summary(fit), tests, car::vif(fit), cooks.distance(fit), answer = coef(fit))
}

# The design is built once, and influence values are supplied, so boot.ci fits nothing.
bca <- function(spec, X, refit, influence) {
  draws <- boot(seq_len(nrow(X)), refit, R = spec$bootstrap$replicates)
  limits <- lapply(seq_len(ncol(X)), function(j) {
    boot.ci(draws, type = "bca", index = j, L = influence[, j])$bca[4:5]
  })
  list(limits, answer = apply(draws$t, 2, sd))
}

linear_bca <- function(spec, data) {
  fit <- lm(as.formula(spec$model), data, x = TRUE)
  X <- unname(fit$x)
  y <- data$y
  bca(spec, X, function(rows, i) .lm.fit(X[i, ], y[i])$coefficients, lm.influence(fit)$coefficients)
}

logistic_bca <- function(spec, data) {
  family <- binomial()
  fit <- glm(as.formula(spec$model), family, data, x = TRUE)
  X <- unname(fit$x)
  y <- data$y
  refit <- function(rows, i) glm.fit(X[i, ], y[i], start = coef(fit), family = family)$coefficients
  bca(spec, X, refit, lm.influence(fit)$coefficients)
}

stepwise <- function(spec, data) {
  scope <- as.formula(spec$model)
  start <- if (identical(spec$direction, "forward")) y ~ 1 else scope
  fit <- if (length(unique(data$y)) == 2) glm(start, binomial, data) else lm(start, data)
  list(answer = AIC(step(fit, scope, direction = spec$direction, trace = 0)))
}

robust <- function(spec, data) {
  fit <- MASS::rlm(as.formula(spec$model), data)
  list(summary(fit), answer = coef(fit))
}

logistic <- function(spec, data) {
  fit <- glm(as.formula(spec$model), binomial, data)
  report <- list(summary(fit), car::Anova(fit), car::vif(fit), cooks.distance(fit))
  list(answer = c(deviance(fit), sum(coef(report[[1]])[, 2])))
}

outliers <- function(spec, data) {
  binary <- length(unique(data$y)) == 2
  fit <- if (binary) glm(as.formula(spec$model), binomial, data) else lm(as.formula(spec$model), data)
  n <- nrow(data)
  k <- fit$rank - 1
  numbers <- if (binary) data[names(data) != "y"] else data
  votes <- (mahalanobis(numbers, colMeans(numbers), cov(numbers)) > qchisq(0.999, ncol(numbers))) +
    (hatvalues(fit) > (2 * k + 2) / n) + (cooks.distance(fit) > 4 / (n - k - 1))
  report <- if (binary) logistic else linear
  list(report(spec, data), answer = report(spec, data[votes < 2, ])$answer)
}
