// Public data sets from R's packages datasets and MASS, with their columns renamed.

export const EXAMPLES = {
  "cars.csv": {
    title: "Fuel use of 32 cars",
    credit: "Henderson and Velleman (1981)",
    path: "regression/linear",
    spec: { model: "mpg ~ weight * transmission" },
  },
  "births.csv": {
    title: "Low birth weight",
    credit: "Hosmer and Lemeshow (1989)",
    path: "regression/logistic",
    spec: { model: "low_weight ~ mother_weight + smoker + hypertension" },
  },
  "air.csv": {
    title: "Air quality in New York",
    credit: "New York State Department of Conservation (1973)",
    path: "correlations",
    spec: { columns: ["ozone", "sunshine", "wind", "temperature"] },
  },
  "teeth.csv": {
    title: "Vitamin C and tooth growth",
    credit: "Crampton (1947)",
    path: "t-test",
    spec: { outcome: "length", group: "supplement" },
  },
};

export async function exampleFile(name) {
  const response = await fetch(new URL(`examples/${name}`, import.meta.url));
  return new File([await response.blob()], name);
}
