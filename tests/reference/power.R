source("common.R")
library(pwr)

solve <- function(f, target, range) uniroot(function(x) f(x) - target, range, tol = 1e-13)$root
case <- function(path, request, ...) list(path = path, request = request, expected = list(...))

t_power <- function(n, d, type = "two.sample", side = "two.sided", alpha = 0.05)
  power.t.test(n, d, sig.level = alpha, type = type, alternative = side, strict = TRUE)$power
unequal <- function(n1, n2, d) pwr.t2n.test(n1, n2, d)$power
anova_power <- function(n, f, k, alpha = 0.05) pwr.anova.test(k, n, f, alpha)$power
f2_power <- function(n, f2, p, q) pf(qf(0.95, q, n - p - 1), q, n - p - 1, f2 * n, lower.tail = FALSE)

# r / sqrt(1 - r^2) is a noncentral t given the spread of x, which is chi-squared.
r_power <- function(n, rho, alpha = 0.05, sides = 2) {
  critical <- qt(alpha / sides, n - 2, lower.tail = FALSE)
  given <- function(s) {
    shift <- rho / sqrt(1 - rho^2) * s
    tails <- pt(critical, n - 2, shift, lower.tail = FALSE) + (sides == 2) * pt(-critical, n - 2, shift)
    tails * dchisq(s^2, n - 1) * 2 * s
  }
  suppressWarnings(integrate(given, max(0, sqrt(n) - 9), sqrt(n) + 9, rel.tol = 1e-12)$value)
}

sized <- function(path, request, f, range = c(3, 1e4)) {
  exact_n <- solve(f, request$power, range)
  case(path, request, n_exact = exact_n, n = ceiling(exact_n), power = f(ceiling(exact_n)))
}

write_reference(list(
  t_n = sized("t-test", list(effect_size = 0.35, power = 0.9), function(n) t_power(n, 0.35)),
  t_power = case("t-test", list(effect_size = 0.1, n = 6), power = t_power(6, 0.1)),
  t_less = case("t-test", list(n = 15, power = 0.7, alternative = "less", alpha = 0.01),
    effect_size = -solve(function(d) t_power(15, d, side = "one.sided", alpha = 0.01), 0.7, c(0, 5))),
  t_one_sample = sized("t-test", list(effect_size = -0.6, power = 0.8, design = "one_sample"),
    function(n) t_power(n, 0.6, "one.sample")),
  t_paired = case("t-test", list(n = 30, power = 0.8, design = "paired", correlation = 0.2),
    effect_size = solve(function(d) t_power(30, d / sqrt(1.6), "paired"), 0.8, c(0, 5))),
  t_ratio = sized("t-test", list(effect_size = 0.5, power = 0.8, ratio = 3), function(n) unequal(n, 3 * n, 0.5)),
  t_ratio_rounded = case("t-test", list(effect_size = 0.5, n = 25, ratio = 1.5),
    power = unequal(25, 38, 0.5), n_total = 63),
  r_n = sized("correlation", list(effect_size = -0.2, power = 0.95), function(n) r_power(n, 0.2), c(4, 1e3)),
  r_three = case("correlation", list(effect_size = 0.9, n = 3), power = r_power(3, 0.9)),
  r_four = case("correlation", list(effect_size = 0.97, n = 4, alpha = 0.01), power = r_power(4, 0.97, 0.01)),
  r_greater = case("correlation", list(n = 12, power = 0.8, alternative = "greater"),
    effect_size = solve(function(r) r_power(12, r, sides = 1), 0.8, c(0.1, 0.9))),
  r_wrong_side = case("correlation", list(effect_size = 0.2, n = 20, alternative = "less"),
    power = r_power(20, -0.2, sides = 1)),
  anova_n = sized("anova", list(groups = 5, effect_size = 0.2, power = 0.85), function(n) anova_power(n, 0.2, 5)),
  anova_eta = case("anova", list(groups = 3, eta_squared = 0.1, n = 12, alpha = 0.1),
    power = anova_power(12, 1 / 3, 3, 0.1), effect_size = 1 / 3, n_total = 36),
  anova_effect = case("anova", list(groups = 3, n = 20, power = 0.8),
    effect_size = solve(function(f) anova_power(20, f, 3), 0.8, c(0.01, 2))),
  whole_model = case("regression", list(predictors = 4, r_squared = 0.2, n = 45),
    power = pwr.f2.test(4, 40, 0.25)$power, effect_size = 0.25),
  added_block = sized("regression",
    list(predictors = 7, tested_predictors = 2, r_squared = 0.4, delta_r_squared = 0.06, power = 0.8),
    function(n) f2_power(n, 0.1, 7, 2), c(9, 1e4)),
  block_effect = case("regression", list(predictors = 7, tested_predictors = 3, n = 80, power = 0.9),
    effect_size = solve(function(f2) f2_power(80, f2, 7, 3), 0.9, c(0.01, 2)))
), "power")
