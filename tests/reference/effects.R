# Predictions, marginal means, slopes and hypotheses. Each case has the request for its fit, its own
# request, and R's answer.
source("common.R")
suppressPackageStartupMessages({
  library(emmeans)
  library(splines)
  library(sandwich)
})
emm_options(msg.interaction = FALSE)

cars <- dataset("mtcars")
births <- dataset("birthwt")
breaks <- dataset("warpbreaks")

# glm takes its covariance from the step before the last, so it is started again from its answer.
logistic <- function(formula) {
  first <- glm(formula, binomial, births, control = glm.control(1e-14, 100))
  do.call(glm, list(formula, binomial, births, start = coef(first)))
}

fit <- function(family, data, model, ...) list(family = family, data = data, model = model, ...)
case <- function(path, fit, request, expected) {
  list(path = path, fit = fit, request = request, expected = expected)
}
lists <- function(...) lapply(list(...), function(x) I(unname(x)))

# The estimate follows the grid's columns, and its name varies.
vocabulary <- function(grid, ...) {
  table <- as.data.frame(summary(grid, infer = TRUE, ...))
  at <- match("SE", names(table))
  data.frame(
    estimate = table[[at - 1]], std_error = table$SE, df = ifelse(is.na(table$SE), NA, table$df),
    ci_lower = table[[at + 2]], ci_upper = table[[at + 3]],
    statistic = table[[ncol(table) - 1]], p_value = table$p.value
  )
}
compared <- function(contrasts, adjust) {
  rows <- vocabulary(contrasts, adjust = "none")
  adjusted <- vocabulary(contrasts, adjust = adjust)
  rows$p_adjusted <- adjusted$p_value
  if (adjust %in% c("tukey", "bonferroni")) rows[4:5] <- adjusted[4:5]
  rows
}

predictions <- function(model, new, ...) {
  mean <- predict(model, new, interval = "confidence", se.fit = TRUE, ...)
  one <- predict(model, new, interval = "prediction", ...)
  list(predictions = lists(
    estimate = mean$fit[, 1], std_error = mean$se.fit, ci_lower = mean$fit[, 2],
    ci_upper = mean$fit[, 3], pi_lower = one[, 2], pi_upper = one[, 3]
  ))
}

results <- list()
new <- data.frame(wt = c(1, 3.2, 6), hp = c(90, 150, 400), cyl = c(4, 6, 8), qsec = c(1, 18, 20))
sent <- list(data = as.list(new))

formula <- "mpg ~ ns(wt, 3) + poly(hp, 2) * factor(cyl)"
results$predict_bases <- case(
  "predict", fit("linear", "mtcars", formula), c(sent, confidence_level = 0.9),
  predictions(lm(formula, cars), new, level = 0.9)
)
weighted <- lm(mpg ~ wt + log(hp), cars, weights = qsec)
weighted_fit <- fit("linear", "mtcars", "mpg ~ wt + log(hp)", weights = "qsec")
results$predict_own_weights <- case(
  "predict", weighted_fit, sent, predictions(weighted, new, weights = new$qsec)
)
results$predict_unit_weights <- case(
  "predict", weighted_fit, list(data = as.list(new[1:2])), suppressWarnings(predictions(weighted, new))
)

plain <- lm(mpg ~ wt * hp, cars)
X <- model.matrix(~ wt * hp, new)
from_covariance <- function(b, V, sigma, df) {
  estimate <- drop(X %*% b)
  se <- sqrt(rowSums((X %*% V) * X))
  list(predictions = lists(
    estimate = estimate, std_error = se, ci_upper = estimate + qt(0.975, df) * se,
    pi_lower = estimate - qt(0.975, df) * sqrt(se^2 + sigma^2)
  ))
}
results$predict_clustered <- case(
  "predict", fit("linear", "mtcars", "mpg ~ wt * hp", standard_errors = list(cluster = "carb")), sent,
  from_covariance(coef(plain), vcovCL(plain, ~carb), sigma(plain), 5)
)
robust <- MASS::rlm(mpg ~ wt * hp, cars, acc = 1e-14, maxit = 1000)
results$predict_robust <- case(
  "predict", fit("robust", "mtcars", "mpg ~ wt * hp"), sent,
  from_covariance(coef(robust), vcov(robust), robust$s, 28)
)

low <- logistic(low ~ race * factor(smoke) + age + lwt)
low_fit <- fit("logistic", "birthwt", "low ~ race * factor(smoke) + age + lwt")
mothers <- data.frame(race = c("white", "black"), smoke = 0:1, age = c(20, 31), lwt = c(110, 190))
link <- predict(low, mothers, se.fit = TRUE)
results$predict_logistic <- case("predict", low_fit, list(data = as.list(mothers)), list(
  predictions = lists(
    estimate = plogis(link$fit), std_error = predict(low, mothers, "response", TRUE)$se.fit,
    ci_lower = plogis(link$fit - qnorm(0.975) * link$se.fit),
    ci_upper = plogis(link$fit + qnorm(0.975) * link$se.fit), pi_lower = rep(NA_real_, 2)
  )
))

means <- function(fit, request, grid, adjust = "tukey", method = "pairwise") case(
  "marginal-means", fit, request,
  list(means = vocabulary(grid, type = "response"), contrasts = compared(contrast(grid, method), adjust))
)

looms <- lm(breaks ~ wool * tension, breaks)
looms_fit <- fit("linear", "warpbreaks", "breaks ~ wool * tension")
for (adjust in c("tukey", "holm", "bonferroni", "fdr", "none")) {
  results[[paste0("means_", adjust)]] <- means(
    looms_fit, list(of = I("tension"), by = I("wool"), pairwise = TRUE, adjust = adjust),
    emmeans(looms, ~ tension | wool), adjust
  )
}
results$means_cells <- means(
  looms_fit, list(of = c("tension", "wool"), pairwise = TRUE), emmeans(looms, c("tension", "wool"))
)
weights <- list(ends = c(-1, 1, 0), middle = c(-0.5, -0.5, 1))
results$means_custom <- means(
  looms_fit, list(of = I("tension"), contrasts = weights, adjust = "bonferroni"),
  emmeans(looms, "tension"), "bonferroni", weights
)
results$means_some_levels <- means(
  looms_fit, list(of = I("wool"), at = list(tension = c("M", "H"), wool = c("B", "A")), pairwise = TRUE),
  emmeans(looms, "wool", at = list(tension = c("M", "H"), wool = c("B", "A")))
)
results$means_hc3 <- means(
  c(looms_fit, standard_errors = "hc3"), list(of = I("tension"), pairwise = TRUE),
  emmeans(looms, "tension", vcov. = vcovHC(looms, "HC3"))
)
results$means_logistic <- means(
  low_fit, list(of = I("race"), by = I("smoke"), pairwise = TRUE), emmeans(low, ~ race | smoke)
)
formula <- "bwt ~ race * poly(age, 2) + log(lwt) * factor(smoke) + I(age * lwt)"
curved <- lm(formula, births)
at <- list(age = c(18, 25, 33), lwt = c(100, 160))
results$means_at_numbers <- means(
  fit("linear", "birthwt", formula), list(of = I("race"), by = I("age"), at = at, pairwise = TRUE),
  emmeans(curved, ~ race | age, at = at)
)
results$means_of_a_number <- means(
  fit("linear", "birthwt", formula), list(of = I("age"), at = at[1], pairwise = TRUE),
  emmeans(curved, "age", at = at[1])
)
formula <- "mpg ~ factor(cyl) * factor(gear) + wt"
results$means_empty_cell <- means(
  fit("linear", "mtcars", formula), list(of = I("cyl"), by = I("gear"), pairwise = TRUE),
  emmeans(lm(formula, cars), ~ cyl | gear)
)

# emtrends takes a forward difference, which is exact only where the model is linear in the variable.
spread <- function(x) mean(x) + c(-1, 0, 1) * sd(x)
bounds <- function(b, V, critical) sort(Re(polyroot(
  c(b[1]^2, 2 * b[1] * b[2], b[2]^2) - critical^2 * c(V[1, 1], 2 * V[1, 2], V[2, 2])
)))
V <- vcovHC(plain, "HC1")
results$slopes_numeric <- case(
  "slopes", fit("linear", "mtcars", "mpg ~ wt * hp", standard_errors = "hc1"), list(of = I("wt"), by = I("hp")),
  list(
    slopes = vocabulary(emtrends(plain, "hp", "wt", at = list(hp = spread(cars$hp)), vcov. = V)),
    johnson_neyman = list(bounds = bounds(coef(plain)[c(2, 4)], V[c(2, 4), c(2, 4)], qt(0.975, 28)))
  )
)
logged <- lm(mpg ~ wt * log(hp), cars)
crossings <- exp(bounds(coef(logged)[c(2, 4)], vcov(logged)[c(2, 4), c(2, 4)], qt(0.975, 28)))
results$slopes_curved_moderator <- case(
  "slopes", fit("linear", "mtcars", "mpg ~ wt * log(hp)"), list(of = I("wt"), by = I("hp")),
  list(johnson_neyman = list(bounds = I(crossings[crossings > min(cars$hp) & crossings < max(cars$hp)])))
)
formula <- "low ~ lwt * race * age + factor(smoke) * lwt"
three <- logistic(as.formula(formula))
results$slopes_logistic <- case(
  "slopes", fit("logistic", "birthwt", formula), list(of = I("lwt"), by = c("race", "age")),
  list(slopes = vocabulary(emtrends(three, c("race", "age"), "lwt", at = list(age = spread(births$age)))))
)
quadratic <- lm(mpg ~ wt + I(wt^2), cars)
L <- cbind(0, 1, 2 * c(2, 5))
doubled <- diag(c(1, 2))
results$slopes_of_a_curve <- case(
  "slopes", fit("linear", "mtcars", "mpg ~ poly(wt, 2)"),
  list(of = I("wt"), by = I("wt"), at = list(wt = c(2, 5))),
  list(
    slopes = data.frame(
      estimate = drop(L %*% coef(quadratic)), std_error = sqrt(diag(L %*% vcov(quadratic) %*% t(L)))
    ),
    johnson_neyman = list(bounds = bounds(
      doubled %*% coef(quadratic)[2:3], doubled %*% vcov(quadratic)[2:3, 2:3] %*% doubled, qt(0.975, 29)
    ))
  )
)

joint <- function(model, hypotheses, ...) {
  table <- car::linearHypothesis(model, hypotheses, ...)
  list(statistic = table[2, ncol(table) - 1], p_value = table[2, ncol(table)], df_numerator = table$Df[2])
}
single <- function(model, weights, constant, lower.tail) {
  estimate <- sum(weights * coef(model)) - constant
  se <- sqrt(drop(weights %*% vcov(model) %*% weights))
  limit <- estimate + qt(0.95, model$df.residual, lower.tail = lower.tail) * se
  list(
    estimate = estimate, std_error = se, df = model$df.residual,
    p_value = pt(estimate / se, model$df.residual, lower.tail = lower.tail),
    ci_lower = if (lower.tail) NA else limit, ci_upper = if (lower.tail) limit else NA
  )
}
results$hypotheses_linear <- case(
  "hypotheses", fit("linear", "mtcars", "mpg ~ wt * hp"),
  list(hypotheses = c("wt > -10", "wt < 50 * hp", "wt = -8 & hp = -0.1", "wt = hp = 0 & wt + hp = 0")),
  list(tests = list(
    single(plain, c(0, 1, 0, 0), -10, FALSE), single(plain, c(0, 1, -50, 0), 0, TRUE),
    joint(plain, c("wt = -8", "hp = -0.1")), joint(plain, c("wt = 0", "hp = 0"))
  ))
)
results$hypotheses_hc3 <- case(
  "hypotheses", c(looms_fit, standard_errors = "hc3"), list(hypotheses = I("tension[L] = tension[M] = 0")),
  list(tests = list(joint(looms, c("tensionL = 0", "tensionM = 0"), white.adjust = "hc3")))
)
results$hypotheses_logistic <- case(
  "hypotheses", low_fit, list(hypotheses = I("age = 0 & lwt = 0")),
  list(tests = list(c(joint(low, c("age = 0", "lwt = 0")), df = NA)))
)

write_reference(results, "effects")
