library(BayesFactor)

# Only the Bayes factors: no posteriors, which BayesFactor would sample model by model.
all_subsets <- function(spec, data) {
  factors <- regressionBF(as.formula(spec$model), data, progress = FALSE)
  list(answer = sort(factors@bayesFactor$bf, decreasing = TRUE)[1:5])
}
