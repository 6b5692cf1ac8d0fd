source("common.R")
suppressPackageStartupMessages(library(BayesFactor))
library(mvtnorm)

cars <- dataset("mtcars")
teeth <- dataset("toothgrowth")
births <- transform(dataset("birthwt"), race = factor(race))
log_bf <- function(result) result@bayesFactor$bf[1]
area <- function(f, lower, upper) integrate(f, lower, upper, rel.tol = 1e-11, abs.tol = 0)$value

# The summary of a density that is known up to a constant.
summarise <- function(density, lower, upper) {
  total <- area(density, lower, upper)
  mean <- area(function(x) x * density(x), lower, upper) / total
  quantile <- function(p) uniroot(function(x) area(density, lower, x) / total - p,
                                  c(lower, upper), f.lower = -p, tol = 1e-12)$root
  list(mean = mean, sd = sqrt(area(function(x) (x - mean)^2 * density(x), lower, upper) / total),
       median = quantile(0.5), ci_lower = quantile(0.025), ci_upper = quantile(0.975))
}

mean_posterior <- function(prior, lower, upper, sigma = NULL) {
  x <- cars$mpg[1:6]
  likelihood <- function(mu) {
    if (is.null(sigma)) sum((x - mu)^2)^(-length(x) / 2) else prod(dnorm(x, mu, sigma))
  }
  summarise(function(mu) prior(mu) * sapply(mu, likelihood), lower, upper)
}

t_test <- function(x, y = NULL, paired = FALSE, mu = 0, scale = sqrt(2) / 2, side = NULL) {
  classical <- t.test(x, y, paired = paired, mu = mu, var.equal = TRUE)
  size <- if (is.null(y) || paired) length(x) else 1 / (1 / length(x) + 1 / length(y))
  df <- classical$parameter
  # The noncentral t density by its definition, since dt() is noise in the tails.
  likelihood <- function(d) area(function(s) {
    s^2 * dnorm(classical$statistic * s - d * sqrt(size)) * dchisq(df * s^2, df)
  }, 0, 3)
  density <- function(d) dcauchy(d, 0, scale) * sapply(d, likelihood)
  range <- if (is.null(side)) c(-3, 3) else pmin(pmax(side, -3), 3)
  result <- ttestBF(x, y, mu = mu, paired = paired, rscale = scale, nullInterval = side)
  list(log_bf10 = log_bf(result), posterior = summarise(density, range[1], range[2]))
}

# Fisher's integral for the density of r, which needs no hypergeometric function.
correlation <- function(x, y, width, lower = -1) {
  r <- cor(x, y)
  n <- length(x)
  likelihood <- function(rho) (1 - rho^2)^((n - 1) / 2) *
    area(function(w) (cosh(w) - rho * r)^(1 - n), 0, 20)
  density <- function(rho) dbeta((rho + 1) / 2, 1 / width, 1 / width) * sapply(rho, likelihood)
  result <- correlationBF(x, y, rscale = width, nullInterval = if (lower == 0) c(0, 1))
  list(log_bf10 = log_bf(result), posterior = summarise(density, lower, 1))
}

# Every admissible model by lm, and its coefficients as t distributions on a fine grid of g.
regression <- function(formula, data, scale = sqrt(2) / 4, by_size = FALSE, keep = NULL) {
  labels <- attr(terms(formula), "term.labels")
  has <- attr(terms(formula), "factors") > 0
  free <- setdiff(labels, keep)
  margins <- function(term) labels[colSums(has & !has[, term]) == 0]
  subsets <- lapply(seq_len(2^length(free)) - 1, function(mask) {
    intersect(labels, c(keep, free[bitwAnd(mask, 2^(seq_along(free) - 1)) > 0]))
  })
  subsets <- Filter(function(terms) all(unlist(lapply(terms, margins)) %in% terms), subsets)
  fits <- lapply(subsets, function(terms) lm(reformulate(c("1", terms), formula[[2]]), data))
  n <- nrow(data)
  r_squared <- sapply(fits, function(fit) summary(fit)$r.squared)
  slopes <- sapply(fits, function(fit) fit$rank - 1)
  log_bf10 <- mapply(function(k, r2) if (k) linearReg.R2stat(n, k, r2, scale)$bf else 0,
                     slopes, r_squared)
  prior <- proportions(1 / choose(length(free), lengths(subsets) - length(keep))^by_size)
  posterior <- proportions(prior * exp(log_bf10))

  g <- exp(seq(-8, 45, by = 0.2))
  s <- g / (1 + g)
  y <- model.response(model.frame(formula, data))
  components <- function(name, i) {
    fit <- fits[[i]]
    if (!name %in% names(coef(fit))) return(NULL)
    weight <- proportions((1 + g)^(-slopes[i] / 2) * (1 - s * r_squared[i])^(-(n - 1) / 2) *
                            g^-0.5 * exp(-n * scale^2 / 2 / g))
    # The prior shrinks every fitted value toward the mean of the outcome.
    constant <- name == "(Intercept)"
    unscaled <- constant * (1 - s) / n + s * summary(fit)$cov.unscaled[name, name]
    cbind(weight = weight, model = i, at = constant * (1 - s) * mean(y) + s * coef(fit)[[name]],
          scale = sqrt(unscaled * var(y) * (1 - s * r_squared[i])))
  }
  mixture <- function(name, probabilities) {
    parts <- data.frame(do.call(rbind, lapply(which(probabilities > 0), components, name = name)))
    w <- parts$weight * probabilities[parts$model]
    cdf <- function(x) sum(w * pt((x - parts$at) / parts$scale, n - 1)) + (1 - sum(w)) * (x >= 0)
    quantile <- function(p) {
      if (cdf(-1e-300) < p && cdf(0) >= p) return(0)
      uniroot(function(x) cdf(x) - p, c(-1e5, 1e5), tol = 1e-13)$root
    }
    mean <- sum(w * parts$at)
    list(mean = mean, sd = sqrt(sum(w * (parts$at^2 + parts$scale^2 * (n - 1) / (n - 3))) - mean^2),
         median = quantile(0.5), ci_lower = quantile(0.025), ci_upper = quantile(0.975))
  }
  names <- names(coef(fits[[length(fits)]]))
  list(
    models = lapply(head(order(-posterior), 20), function(i) list(
      terms = I(subsets[[i]]), r_squared = r_squared[i], log_bf10 = log_bf10[i],
      prior_probability = prior[i], posterior_probability = posterior[i])),
    inclusion = lapply(labels, function(term) {
      inside <- sapply(subsets, is.element, el = term)
      log_odds <- function(p) log(sum(p[inside]) / sum(p[!inside]))
      list(term = term, prior_probability = sum(prior[inside]),
           posterior_probability = sum(posterior[inside]),
           log_bf10 = log_odds(posterior) - log_odds(prior))
    }),
    coefficients = lapply(names, mixture, as.numeric(seq_along(fits) == length(fits))),
    averaged_coefficients = lapply(names, mixture, posterior)
  )
}

every_subset <- regressionBF(mpg ~ hp + drat + wt + qsec, cars, progress = FALSE)
set.seed(1)
draws <- lmBF(mpg ~ hp + drat + wt + qsec, cars, posterior = TRUE, iterations = 4e5,
              progress = FALSE)[, c("hp", "drat", "wt", "qsec")]

# Gu et al. (2018), for rows of equalities E = e and of inequalities between lower and upper.
informative <- function(fit, J, E = NULL, e = NULL, A = NULL, lower = 0, upper = Inf,
                        centre = 0 * coef(fit), fraction = 1) {
  agreement <- function(mean, V) {
    density <- 1
    if (!is.null(E)) {
      density <- dmvnorm(e, drop(E %*% mean), E %*% V %*% t(E))
      gain <- V %*% t(E) %*% solve(E %*% V %*% t(E))
      mean <- mean + gain %*% (e - E %*% mean)
      V <- V - gain %*% E %*% V
    }
    if (is.null(A)) return(density)
    S <- A %*% V %*% t(A)
    density * pmvnorm(rep_len(lower, nrow(A)), rep_len(upper, nrow(A)), drop(A %*% mean),
                      sigma = (S + t(S)) / 2, algorithm = GenzBretz(2e7, abseps = 0, releps = 1e-6))[1]
  }
  f <- agreement(coef(fit), vcov(fit))
  c <- agreement(centre, vcov(fit) * nobs(fit) / (J * fraction))
  list(fit = f, complexity = c, bf_unconstrained = f / c,
       bf_complement = if (is.null(E)) f / c / ((1 - f) / (1 - c)) else f / c)
}
fit <- lm(mpg ~ drat + qsec + am + gear + wt, cars)
unit <- function(name) as.numeric(names(coef(fit)) == name)
for (name in names(coef(fit))[-1]) assign(name, unit(name))
logit <- glm(low ~ smoke + ht + ui, binomial, births, control = list(epsilon = 1e-14))

juice <- teeth$len[teeth$supp == "OJ"]
acid <- teeth$len[teeth$supp == "VC"]
write_reference(list(
  mean = list(
    normal = mean_posterior(function(mu) dnorm(mu, 23, 1.5), 8, 38),
    conflict = mean_posterior(function(mu) dnorm(mu, 29, 1.8), 11, 47),
    flat = mean_posterior(function(mu) 1, 20, 40),
    flat_known = mean_posterior(function(mu) 1, 10, 19, sigma = 2)
  ),
  t_test = list(
    independent = t_test(juice, acid),
    paired = t_test(juice, acid, paired = TRUE, scale = 1),
    one_sample = t_test(teeth$len, mu = 20),
    greater = t_test(juice, acid, side = c(0, Inf)),
    less = t_test(juice, acid, side = c(-Inf, 0))
  ),
  correlation = list(
    flat = correlation(cars$mpg, cars$qsec, 1),
    narrow = correlation(cars$mpg[1:8], cars$wt[1:8], 1 / 3),
    greater = correlation(cars$wt, cars$qsec, 1, lower = 0)
  ),
  regression_bf = as.list(setNames(every_subset@bayesFactor$bf, rownames(every_subset@bayesFactor))),
  sampled = lapply(1:4, function(j) list(
    mean = mean(draws[, j]), sd = sd(draws[, j]), median = median(draws[, j]),
    ci_lower = quantile(draws[, j], 0.025), ci_upper = quantile(draws[, j], 0.975))),
  regression = list(
    few = regression(mpg ~ hp + wt + qsec, cars),
    many = regression(mpg ~ cyl + disp + hp + drat + wt + qsec + vs + am, cars),
    short = regression(qsec ~ drat + wt + am + gear + carb + mpg, cars[1:10, ], scale = 0.2),
    factors = regression(bwt ~ race * smoke + lwt * smoke, births, scale = 0.5, by_size = TRUE),
    kept = regression(bwt ~ age + race + lwt + ui, births, by_size = TRUE, keep = c("race", "lwt"))
  ),
  hypotheses = list(
    orders = list(
      informative(fit, 4, A = rbind(am - qsec, qsec)),
      informative(fit, 4, A = rbind(am - qsec, qsec - drat, drat)),
      informative(fit, 4, A = rbind(am - qsec, qsec - drat, drat - gear, gear)),
      informative(fit, 4, E = rbind(am - 2 * qsec), e = 0, A = rbind(qsec - drat, drat)),
      informative(fit, 4, E = rbind(drat, gear), e = c(0, 0))
    ),
    range = list(
      informative(fit, 3, A = rbind(qsec, am), lower = c(0.5, 0), upper = c(1.5, Inf),
                  centre = qsec, fraction = 2),
      informative(fit, 3, E = rbind(qsec), e = 1, centre = qsec, fraction = 2)
    ),
    dependent = list(informative(fit, 3, A = rbind(am - drat, am - gear, qsec - drat, qsec - gear))),
    logistic = list(informative(logit, 2, A = rbind(c(0, 0, 1, -1), c(0, -1, 0, 1))))
  )
), "bayes")
