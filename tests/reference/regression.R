# Reference values for tests/analyses/regression. Each entry has a request and part of its reply.
suppressPackageStartupMessages({
  library(car); library(lmtest); library(sandwich); library(splines); library(MASS)
  library(pROC); library(brglm2)
})
source("common.R")
tight <- glm.control(epsilon = 1e-14, maxit = 200)
winsorize <- function(x, k) pmin(pmax(x, mean(x) - k * sd(x)), mean(x) + k * sd(x))
center <- function(x) x - mean(x)
complete <- function(name, model) na.omit(dataset(name)[all.vars(as.formula(model))])
results <- list()
case <- function(path, name, request, reply) {
  key <- paste(path, name, toJSON(request, auto_unbox = TRUE))
  results[[key]] <<- list(path = path, data = name, request = request, reply = reply)
}
table_of <- function(test, limits) data.frame(
  estimate = test[, 1], std_error = test[, 2], statistic = test[, 3], p_value = test[, 4],
  ci_lower = limits[, 1], ci_upper = limits[, 2], row.names = NULL
)
check <- function(test) list(statistic = test$statistic[[1]], p_value = test$p.value[[1]])
linear <- "regression/linear"
logistic <- "regression/logistic"

# Formulas: the order and the values of the columns, through the coefficients.
for (model in c(
  "mpg ~ wt * factor(cyl) + hp", "mpg ~ hp:wt + wt + qsec", "mpg ~ (wt + hp + qsec + drat)^3",
  "mpg ~ (wt + hp + qsec)^2 - wt:qsec", "mpg ~ factor(am):factor(vs) - 1", "mpg ~ 0 + wt",
  "mpg ~ 0 + wt + factor(cyl) + factor(am)", "mpg ~ wt:factor(cyl)", "mpg ~ -1 + wt:factor(am) + hp",
  "mpg ~ factor(am) + factor(am):factor(cyl)", "mpg ~ (wt + hp):(qsec + drat)",
  "mpg ~ wt:hp + wt:factor(am)", "mpg ~ 0 + wt + wt:factor(am)", "mpg ~ 1",
  "mpg ~ poly(wt, 2) * factor(am)", "mpg ~ poly(hp, 3, raw = TRUE)", "mpg ~ ns(wt, 1)",
  "mpg ~ ns(disp, df = 5) + ns(wt, 2)", "log(mpg) ~ log2(hp) + log10(disp) + sqrt(wt) + log1p(carb)",
  "scale(mpg) ~ center(wt) + I(center(wt)^2) + winsorize(hp, 1.5)",
  "I(100/mpg) ~ I(-wt^2 + 2 * hp/disp - 1) + exp(-drat) + abs(qsec - 18)"
)) {
  fit <- lm(as.formula(model), dataset("mtcars"))
  table <- coef(summary(fit))
  table <- table[match(names(coef(fit)), rownames(table)), , drop = FALSE]
  case(linear, "mtcars", list(model = model), list(coefficients = table_of(table, confint(fit))))
}

# Whole linear fits.
for (each in list(
  c("airquality", "Ozone ~ Solar.R + Wind + Temp + factor(Month)"), c("mtcars", "mpg ~ wt * hp + qsec"),
  c("duncan", "prestige ~ income * type + education")
)) {
  data <- complete(each[1], each[2])
  fit <- lm(as.formula(each[2]), data)
  s <- summary(fit)
  anova <- head(Anova(fit), -1)
  vif <- as.matrix(suppressMessages(vif(fit)))[, 1]
  total <- sum((fit$model[[1]] - mean(fit$model[[1]]))^2)
  t2 <- c(NA, coef(s)[-1, 3]^2)
  scaled <- data
  for (n in setdiff(names(data), c("Month", "type"))) scaled[[n]] <- as.numeric(scale(data[[n]]))
  z <- update(fit, data = scaled)
  coefficients <- cbind(table_of(coef(s), confint(fit)),
    standardized = c(NA, coef(z)[-1]), standardized_ci_lower = c(NA, confint(z)[-1, 1]),
    partial_r_squared = t2 / (t2 + fit$df.residual), semipartial_r_squared = t2 * s$sigma^2 / total,
    zero_order_r = c(NA, cor(model.matrix(fit)[, -1], fit$model[[1]])))
  case(linear, each[1], list(model = each[2], include = c("cases", "covariance")), list(
    coefficients = coefficients,
    fit = list(
      r_squared = s$r.squared, adj_r_squared = s$adj.r.squared, f_statistic = s$fstatistic[[1]],
      residual_se = s$sigma, ss_total = total, residual_quartiles = unname(quantile(resid(fit))),
      log_likelihood = logLik(fit)[1], aic = AIC(fit), bic = BIC(fit),
      predicted_r_squared = 1 - sum(rstandard(fit, type = "predictive")^2) / total
    ),
    terms = data.frame(
      df = anova$Df, sum_sq = anova$`Sum Sq`, statistic = anova$`F value`, p_value = anova$`Pr(>F)`,
      eta_squared = anova$`Sum Sq` / total, vif = vif, adjusted_vif = vif^(1 / anova$Df)
    ),
    diagnostics = list(
      linearity = check(resettest(fit)), homoscedasticity = check(bptest(fit)),
      normality = check(shapiro.test(resid(fit))),
      independence = check(dwtest(fit, alternative = "two.sided", exact = FALSE))
    ),
    cases = list(
      row = as.numeric(rownames(data)) - 1, fitted = fitted(fit), residual = resid(fit),
      standardized_residual = rstandard(fit), studentized_residual = rstudent(fit),
      leverage = hatvalues(fit), cooks_distance = cooks.distance(fit), dffits = dffits(fit),
      dfbetas = list(`(Intercept)` = dfbetas(fit)[, 1])
    ),
    covariance = list(covariance = vcov(fit))
  ))
}
for (rows in c(4, 5, 6, 11, 12)) {
  fit <- lm(mpg ~ wt, dataset("mtcars")[1:rows, ])
  case(linear, "mtcars", list(model = "mpg ~ wt", exclude_rows = rows:31),
    list(diagnostics = list(normality = check(shapiro.test(resid(fit))))))
}

# Weights, robust errors and types of test.
cars <- dataset("mtcars")
model <- "mpg ~ wt * factor(cyl) + hp"
fit <- lm(as.formula(model), cars, weights = carb)
powers <- update(fit, . ~ . + I(fitted(fit)^2) + I(fitted(fit)^3))
case(linear, "mtcars", list(model = model, weights = "carb", include = I("cases")), list(
  coefficients = table_of(coef(summary(fit)), confint(fit)),
  fit = list(r_squared = summary(fit)$r.squared, aic = AIC(fit)),
  diagnostics = list(
    linearity = list(statistic = anova(fit, powers)$F[2]),
    homoscedasticity = list(statistic = 32 * summary(lm(weighted.residuals(fit)^2 ~ model.matrix(fit)))$r.squared)
  ),
  cases = list(residual = resid(fit), studentized_residual = rstudent(fit), dfbetas = list(wt = dfbetas(fit)[, 2]))
))
for (kind in c("hc0", "hc1", "hc2", "hc3")) {
  v <- vcovHC(fit, toupper(kind))
  terms <- head(suppressMessages(Anova(fit, vcov. = v)), -1)
  case(linear, "mtcars", list(model = model, weights = "carb", standard_errors = kind), list(
    coefficients = table_of(coeftest(fit, v), coefci(fit, vcov. = v)),
    fit = list(f_statistic = waldtest(fit, vcov = v)$F[2]),
    terms = data.frame(statistic = terms$F, p_value = terms$`Pr(>F)`)
  ))
}
fit <- lm(Ozone ~ Wind + Temp, dataset("airquality"))
v <- vcovCL(fit, ~Month)
case(linear, "airquality", list(model = "Ozone ~ Wind + Temp", standard_errors = list(cluster = "Month")),
  list(coefficients = table_of(coeftest(fit, v, df = 4), coefci(fit, vcov. = v, df = 4))))
births <- dataset("birthwt")
model <- "bwt ~ factor(race) * factor(smoke) + lwt * factor(race)"
fit <- lm(as.formula(model), births)
summed <- update(fit, contrasts = list(`factor(race)` = contr.sum, `factor(smoke)` = contr.sum))
tables <- list(head(anova(fit), -1), head(Anova(fit), -1), head(Anova(summed, type = 3)[-1, ], -1))
for (type in 1:3) case(linear, "birthwt", list(model = model, sum_of_squares = type),
  list(terms = with(tables[[type]], data.frame(df = Df, sum_sq = `Sum Sq`, statistic = `F value`))))
model <- "mpg ~ factor(cyl) * factor(gear) + wt"
table <- head(suppressMessages(Anova(lm(as.formula(model), cars))), -1)
case(linear, "mtcars", list(model = model), list(terms = data.frame(df = table$Df, sum_sq = table$`Sum Sq`)))
for (coding in list(list("polynomial", contr.poly(3)), list("successive", contr.sdif(3)))) {
  fit <- lm(breaks ~ tension, dataset("warpbreaks"), contrasts = list(tension = coding[[2]]))
  case(linear, "warpbreaks", list(model = "breaks ~ tension", variables = list(tension = list(coding = coding[[1]]))),
    list(coefficients = table_of(coef(summary(fit)), confint(fit))))
}

# Logistic fits. Profile limits are roots of the deviance, since confint() interpolates.
limits <- function(fit, objective) t(sapply(seq_along(coef(fit)), function(j) {
  b <- coef(fit)[j]
  se <- sqrt(vcov(fit)[j, j])
  sapply(c(-1, 1), function(side) {
    excess <- function(z) objective(j, b + side * z * se) - qchisq(0.95, 1)
    b + side * se * uniroot(excess, c(1, 2.5), extendInt = "upX", tol = 1e-12)$root
  })
}))
for (model in c("low ~ age + lwt + factor(race) * smoke", "low ~ lwt + factor(race) + ht")) {
  fit <- glm(as.formula(model), binomial, births, control = tight)
  fit <- update(fit, start = coef(fit))
  X <- model.matrix(fit)
  p <- fitted(fit)
  held <- function(j, value) glm.fit(X[, -j], fit$y, offset = value * X[, j], family = binomial(), control = tight)$deviance - fit$deviance
  terms <- Anova(fit)
  curve <- roc(fit$y, p, direction = "<", quiet = TRUE)
  groups <- droplevels(cut(p, unique(quantile(p, 0:10 / 10)), include.lowest = TRUE))
  observed <- xtabs(cbind(fit$y, 1 - fit$y) ~ groups)
  expected <- xtabs(cbind(p, 1 - p) ~ groups)
  curved <- update(fit, if (grepl("age", model)) . ~ . + I(age * log(age)) + I(lwt * log(lwt)) else . ~ . + I(lwt * log(lwt)), start = NULL)
  cox <- 1 - exp((fit$deviance - fit$null.deviance) / 189)
  case(logistic, "birthwt", list(model = model, include = I("cases")), list(
    coefficients = cbind(table_of(coef(summary(fit)), limits(fit, held)), odds_ratio = exp(coef(fit))),
    fit = list(
      deviance = fit$deviance, null_deviance = fit$null.deviance, aic = AIC(fit), bic = BIC(fit),
      mcfadden = 1 - fit$deviance / fit$null.deviance, cox_snell = cox,
      nagelkerke = cox / (1 - exp(-fit$null.deviance / 189)), tjur = mean(p[fit$y == 1]) - mean(p[fit$y == 0])
    ),
    terms = data.frame(df = terms$Df, statistic = terms$`LR Chisq`, vif = suppressMessages(vif(fit))[, 1]),
    classification = list(
      true_positive = sum(p >= 0.5 & fit$y == 1), false_positive = sum(p >= 0.5 & fit$y == 0),
      brier = mean((p - fit$y)^2), auc = curve$auc[1], auc_ci_lower = ci.auc(curve)[1],
      best_threshold = coords(curve, "best")$threshold[1]
    ),
    diagnostics = list(
      calibration = list(statistic = sum((observed - expected)^2 / expected), df = nlevels(groups) - 2),
      linearity = list(statistic = fit$deviance - curved$deviance)
    ),
    cases = list(
      fitted = p, residual = resid(fit), standardized_residual = rstandard(fit),
      leverage = hatvalues(fit), cooks_distance = cooks.distance(fit)
    )
  ))
}
for (errors in list(list("hc3", vcovHC(fit, "HC3")), list(list(cluster = "age"), vcovCL(fit, births$age)))) {
  v <- errors[[2]]
  case(logistic, "birthwt", list(model = model, standard_errors = errors[[1]]), list(
    ci_method = "wald", coefficients = table_of(coeftest(fit, v), coefci(fit, vcov. = v)),
    terms = data.frame(statistic = suppressMessages(Anova(fit, test = "Wald", vcov. = v))$Chisq)
  ))
}

# Firth, on separated data. Its profile maximises the penalised likelihood directly.
model <- "am ~ wt + qsec"
fit <- glm(as.formula(model), binomial, cars, method = brglmFit, type = "AS_mean", epsilon = 1e-12, maxit = 1000)
X <- model.matrix(fit)
penalised <- function(b) {
  p <- plogis(drop(X %*% b))
  -2 * sum(dbinom(fit$y, 1, p, log = TRUE)) - determinant(crossprod(X * sqrt(p * (1 - p))))$modulus[1]
}
held <- function(j, value) {
  b <- coef(fit)
  path <- b + solve(vcov(fit)[j, j], value - b[j]) %*% vcov(fit)[j, , drop = FALSE]
  whole <- function(free) replace(replace(b, j, value), -j, free)
  best <- list(par = path[-j])
  for (round in 1:3) best <- suppressWarnings(optim(best$par, function(free) penalised(whole(free)), control = list(reltol = 1e-15, maxit = 5000)))
  best$value - penalised(b)
}
case(logistic, "mtcars", list(model = model, estimator = "firth"), list(
  coefficients = table_of(coef(summary(fit)), limits(fit, held)),
  terms = data.frame(statistic = c(held(2, 0), held(3, 0)))
))

for (loss in c("huber", "bisquare")) for (weights in list(NULL, "education")) {
  duncan <- dataset("duncan")
  w <- if (is.null(weights)) rep(1, 45) else duncan$education
  fit <- rlm(prestige ~ income + type, duncan, weights = w, psi = get(paste0("psi.", loss)), acc = 1e-14, maxit = 1000)
  table <- coef(summary(fit))
  case("regression/robust", "duncan", list(model = "prestige ~ income + type", loss = loss, weights = weights, include = I("cases")), list(
    coefficients = data.frame(estimate = table[, 1], std_error = table[, 2]),
    fit = list(scale = fit$s), cases = list(weight = fit$w)
  ))
}

# Building models.
models <- c("bwt ~ lwt", "bwt ~ poly(lwt, 2) + factor(race)", "bwt ~ I(lwt/2)")
fits <- lapply(models, function(model) lm(as.formula(model), births))
steps <- rbind(anova(fits[[1]], fits[[2]])[2, ], anova(fits[[2]], fits[[3]])[2, ])
case(paste0(linear, "/compare"), "birthwt", list(models = models), list(
  steps = data.frame(df = steps$Df, sum_sq = steps$`Sum of Sq`, statistic = steps$F, p_value = steps$`Pr(>F)`,
    delta_r_squared = diff(sapply(fits, function(fit) summary(fit)$r.squared)), delta_bic = diff(sapply(fits, BIC)))
))
models <- c("low ~ lwt", "low ~ lwt + factor(race) + smoke")
fits <- lapply(models, function(model) glm(as.formula(model), binomial, births, control = tight))
case(paste0(logistic, "/compare"), "birthwt", list(models = models),
  list(steps = data.frame(statistic = anova(fits[[1]], fits[[2]])$Deviance[2])))
case(paste0(logistic, "/compare"), "birthwt", list(models = models, standard_errors = "hc0"),
  list(steps = data.frame(statistic = waldtest(fits[[1]], fits[[2]], vcov = sandwich, test = "Chisq")$Chisq[2])))
for (direction in c("both", "backward", "forward")) for (criterion in c("aic", "bic")) for (outcome in c("bwt", "low")) {
  scope <- paste(outcome, "~ (age + lwt + smoke)^2 + factor(race) * smoke + ht + ui + ptl + ftv")
  start <- as.formula(if (direction == "forward") paste(outcome, "~ 1") else scope)
  fit <- if (outcome == "low") glm(start, binomial, births, control = tight) else lm(start, births)
  fit <- step(fit, as.formula(scope), direction = direction, k = if (criterion == "aic") 2 else log(189), trace = 0)
  case(paste0(if (outcome == "low") logistic else linear, "/stepwise"), "birthwt",
    list(model = scope, direction = direction, criterion = criterion), list(final = list(fit = list(aic = AIC(fit)))))
}
held_out <- function(model, data, folds, fitter) {
  predicted <- numeric(nrow(data))
  for (fold in unique(folds)) {
    predicted[folds == fold] <- predict(fitter(as.formula(model), data[folds != fold, ]), data[folds == fold, ], type = "response")
  }
  predicted
}
for (model in c("bwt ~ lwt + smoke", "bwt ~ poly(lwt, 2)", "bwt ~ ns(lwt, 3)", "bwt ~ scale(lwt):age")) for (loo in c(TRUE, FALSE)) {
  errors <- births$bwt - held_out(model, births, if (loo) 1:189 else births$ftv, lm)
  case(paste0(linear, "/cross-validate"), "birthwt", list(model = model, folds = if (loo) "loo" else list(column = "ftv")), list(
    validation = list(rmse = sqrt(mean(errors^2)), mae = mean(abs(errors)), r_squared = 1 - mean(errors^2) / mean(center(births$bwt)^2))
  ))
}
for (model in c("low ~ lwt + smoke", "low ~ ns(lwt, 2)")) for (loo in c(TRUE, FALSE)) {
  p <- held_out(model, births, if (loo) 1:189 else births$ftv, function(f, d) glm(f, binomial, d, control = tight))
  case(paste0(logistic, "/cross-validate"), "birthwt", list(model = model, folds = if (loo) "loo" else list(column = "ftv")), list(
    validation = list(log_loss = -mean(dbinom(births$low, 1, p, log = TRUE)), brier = mean((p - births$low)^2), accuracy = mean((p >= 0.5) == births$low))
  ))
}
fit <- lm(bwt ~ age + lwt, births)
numbers <- births[c("bwt", "age", "lwt")]
flags <- cbind(mahalanobis(numbers, colMeans(numbers), cov(numbers)) > qchisq(0.999, 3), hatvalues(fit) > 6 / 189, cooks.distance(fit) > 4 / 186)
rest <- update(fit, data = births[rowSums(flags) < 2, ])
case(paste0(linear, "/outliers"), "birthwt", list(model = "bwt ~ age + lwt"), list(
  rules = list(mahalanobis = list(rows = I(which(flags[, 1]) - 1)), leverage = list(count = sum(flags[, 2]))),
  vote_counts = tabulate(rowSums(flags) + 1, 4), flagged_rows = which(rowSums(flags) >= 2) - 1,
  without_outliers = list(coefficients = table_of(coef(summary(rest)), confint(rest)))
))

# Bootstraps, to within Monte Carlo error.
set.seed(1)
for (strata in list(NULL, "cyl")) {
  X <- cbind(1, cars$hp)
  draws <- boot::boot(cars, function(d, i) {
    fit <- .lm.fit(X[i, ], d$mpg[i])
    c(fit$coefficients, 1 - sum(fit$residuals^2) / sum(center(d$mpg[i])^2))
  }, R = 100000, strata = if (is.null(strata)) rep(1, 32) else cars$cyl)
  entries <- lapply(1:3, function(j) {
    # With strata, influence values are over their stratum's size (Davison and Hinkley, 5.28).
    L <- ave(boot::empinf(draws, index = j, type = "jack"), draws$strata, FUN = function(l) center(l) / length(l))
    ci <- boot::boot.ci(draws, type = c("perc", "bca"), index = j, L = L)
    list(mean = mean(draws$t[, j]), std_error = sd(draws$t[, j]), percentile = ci$percent[4:5], bca = ci$bca[4:5])
  })
  results[[paste("bootstrap", if (is.null(strata)) "plain" else strata)]] <- entries
}

write_reference(results, "regression")
