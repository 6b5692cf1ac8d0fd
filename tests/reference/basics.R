source("common.R")
cars <- dataset("mtcars"); air <- dataset("airquality"); teeth <- dataset("toothgrowth")
births <- dataset("birthwt")

described <- function(x, rows = seq_along(x) - 1) {
  v <- x[!is.na(x)]; q <- quantile(v, names = FALSE); counts <- table(v); test <- t.test(v)
  list(
    n = length(v), missing = sum(is.na(x)), mean = mean(v), median = median(v), variance = var(v),
    sd = sd(v), std_error = test$stderr, ci_lower = test$conf.int[1], ci_upper = test$conf.int[2],
    min = q[1], q1 = q[2], q3 = q[4], max = q[5],
    modes = I(as.numeric(names(counts))[counts == max(counts) & counts > 1]),
    skewness = psych::skew(v, type = 2), kurtosis = e1071::kurtosis(v, type = 2),
    outlier_rows = I(rows[which(x < q[2] - 1.5 * IQR(v) | x > q[4] + 1.5 * IQR(v))])
  )
}

sides <- c(two_sided = "two.sided", greater = "greater", less = "less")

correlated <- function(data, method, alternative = "two_sided", adjust = "holm") {
  table <- do.call(rbind, combn(names(data), 2, simplify = FALSE, function(pair) {
    d <- na.omit(data[pair]); untied <- !any(sapply(d, anyDuplicated))
    exact <- untied && nrow(d) <= (if (method == "spearman") 9 else 49)
    test <- cor.test(d[[1]], d[[2]], sides[alternative], method, exact = exact)
    row <- data.frame(x = pair[1], y = pair[2], n = nrow(d), estimate = test$estimate, p_value = test$p.value)
    if (method != "pearson") return(row)
    cbind(row, statistic = test$statistic, df = test$parameter, ci_lower = test$conf.int[1], ci_upper = test$conf.int[2])
  }))
  cbind(table, p_adjusted = p.adjust(table$p_value, adjust))
}

# From the residuals of lm, whose t for x is that of the partial correlation.
partial <- function(data, x, y, controls) {
  left <- function(name) resid(lm(reformulate(controls, name), data))
  fit <- lm(reformulate(c(x, controls), y), data); row <- coef(summary(fit))[x, ]
  r <- cor(left(x), left(y)); limits <- tanh(atanh(r) + qnorm(c(0.025, 0.975)) / sqrt(fit$df.residual - 1))
  list(
    x = x, y = y, estimate = r, semipartial = cor(data[[x]], left(y)), statistic = row[[3]], p_value = row[[4]],
    df = fit$df.residual, ci_lower = limits[1], ci_upper = limits[2]
  )
}
given_others <- function(data) combn(names(data), 2, simplify = FALSE, function(pair)
  partial(data, pair[1], pair[2], setdiff(names(data), pair)))

tested <- function(test, d, size, df) {
  shift <- function(p) uniroot(function(ncp) suppressWarnings(pt(d * sqrt(size), df, ncp)) - p, c(-20, 20), tol = 1e-13)$root
  list(
    statistic = test$statistic, df = test$parameter, p_value = test$p.value, std_error = test$stderr,
    ci_lower = test$conf.int[1], ci_upper = test$conf.int[2], cohens_d = d,
    d_ci_lower = shift(0.975) / sqrt(size), d_ci_upper = shift(0.025) / sqrt(size),
    hedges_g = d * exp(lgamma(df / 2) - lgamma((df - 1) / 2)) / sqrt(df / 2)
  )
}
manual <- split(cars$mpg, cars$am); gap <- mean(manual[[1]]) - mean(manual[[2]])
pooled <- sigma(lm(mpg ~ am, cars)); size <- 19 * 13 / 32; change <- cars$drat - cars$wt

set.seed(7)
untied <- function(n) { x <- rnorm(n); round(data.frame(a = x, b = x + rnorm(n), c = c(NA, rnorm(n - 1)) - x), 6) }
small <- untied(10); medium <- untied(50)
by_side <- function(data, method) sapply(names(sides), function(side) correlated(data, method, side), simplify = FALSE)
four <- cars[c("mpg", "hp", "wt", "qsec")]

resampled <- function(method) {
  pair <- as.matrix(cars[c("mpg", "qsec")])
  run <- boot::boot(pair, function(d, i) cor(d[i, 1], d[i, 2], method = method), 100000)
  jackknife <- sapply(1:32, function(i) run$statistic(pair, -i))
  ci <- boot::boot.ci(run, type = c("perc", "bca"), L = mean(jackknife) - jackknife)
  limits <- function(row) list(lower = row[4], upper = row[5])
  list(estimate = run$t0, std_error = sd(run$t), percentile = limits(ci$percent), bca = limits(ci$bca))
}

write_reference(list(
  boot = list(pearson = resampled("pearson"), spearman = resampled("spearman")),
  describe = unname(lapply(air[c("Ozone", "Wind")], described)),
  describe_by = unname(lapply(split(seq_len(nrow(air)), air$Month), function(i) described(air$Ozone[i], i - 1))),
  pearson = by_side(air[1:4], "pearson"),
  spearman = by_side(air[1:4], "spearman"),
  kendall = by_side(air[1:4], "kendall"),
  listwise = correlated(na.omit(air[1:4]), "pearson", adjust = "fdr"),
  small = list(data = as.list(small), spearman = by_side(small, "spearman"), kendall = by_side(small, "kendall")),
  medium = list(data = as.list(medium), kendall = by_side(medium, "kendall")),
  partial = partial(births, "bwt", "lwt", c("age", "race")),
  partial_spearman = partial(as.data.frame(lapply(four, rank)), "mpg", "hp", c("wt", "qsec")),
  partial_kendall = -cov2cor(solve(cor(four, method = "kendall")))[1, 2],
  others = given_others(four),
  welch = tested(t.test(mpg ~ am, cars), gap / pooled, size, 30),
  student = tested(t.test(mpg ~ am, cars, var.equal = TRUE, mu = -4), (gap + 4) / pooled, size, 30),
  paired = tested(t.test(cars$drat, cars$wt, paired = TRUE), mean(change) / sd(change), 32, 31),
  one_sample = tested(t.test(teeth$len, mu = 17), (mean(teeth$len) - 17) / sd(teeth$len), 60, 59),
  one_sided = with(t.test(mpg ~ am, cars, alternative = "less", conf.level = 0.9),
    list(p_value = p.value, ci_lower = conf.int[1], ci_upper = conf.int[2])),
  two_correlations = with(psych::r.test(100, 0.5, 0.2, n2 = 60), list(statistic = z, p_value = p))
), "basics")
