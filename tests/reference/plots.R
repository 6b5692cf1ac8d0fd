# What R draws for the diagnostic plots of a regression.
source("common.R")

cars <- dataset("mtcars")
air <- na.omit(dataset("airquality"))
births <- dataset("birthwt")
fit <- lm(mpg ~ wt + hp + qsec, cars)
weighted <- lm(mpg ~ wt + hp + qsec, cars, weights = drat)
logistic <- glm(low ~ lwt + age, binomial, births, control = list(epsilon = 1e-14))

distinct <- function(curve) lapply(curve, `[`, !duplicated(curve$x))
band <- function(model, at, ...) predict(model, at, interval = "confidence", ...)
across <- function(x, count) seq(min(x), max(x), length.out = count)
pdf(NULL)

groups <- cut(fitted(logistic), unique(quantile(fitted(logistic), 0:10 / 10)), include.lowest = TRUE)
write_reference(list(
  lowess = distinct(lowess(fitted(fit), resid(fit), delta = 0)),
  lowess_tied = distinct(lowess(cars$cyl, cars$mpg, delta = 0)),
  lowess_long = distinct(lowess(air$Solar.R, air$Ozone, delta = 0)),
  qq = lapply(qqnorm(rstandard(fit), plot.it = FALSE), sort),
  added_variable = car::avPlot(weighted, "hp"),
  band = band(lm(mpg ~ log(wt), cars), data.frame(wt = across(cars$wt, 60))),
  pair_band = band(lm(wt ~ mpg, cars), data.frame(mpg = across(cars$mpg, 40)), level = 0.9),
  calibration = list(x = tapply(fitted(logistic), groups, mean), y = tapply(births$low, groups, mean)),
  whiskers = boxplot.stats(air$Ozone)$stats[c(1, 5)]
), "plots")
