# Writes the public data sets that the tests use. Run from this folder: Rscript export.R
#
# mtcars (Henderson and Velleman 1981), airquality (New York State Department of Conservation),
# warpbreaks (Tippett 1950) and ToothGrowth (Crampton 1947) come with R's datasets package.
# birthwt (Hosmer and Lemeshow 1989) comes with MASS, and Duncan (Duncan 1961) with carData.
sets <- list(
  mtcars = mtcars, airquality = airquality, warpbreaks = warpbreaks, toothgrowth = ToothGrowth,
  birthwt = transform(MASS::birthwt, race = c("white", "black", "other")[race]),
  duncan = carData::Duncan
)
for (name in names(sets)) {
  writeLines(jsonlite::toJSON(as.list(sets[[name]]), digits = NA, na = "null"), paste0(name, ".json"))
}
