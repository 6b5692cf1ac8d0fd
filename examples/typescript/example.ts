// A client whose types all come from openapi/openapi.json. Nothing here is cast.
import createClient from "openapi-fetch";
import type { components, paths } from "./betahat.js";

const betahat = createClient<paths>({ baseUrl: "http://127.0.0.1:8000" });

const data = {
  dose: [1, 2, 3, 4, 1, 2, 3, 4],
  score: [2.3, 2.9, 4.4, 4.1, 6.2, 5.8, 7.9, 8.4],
  site: ["a", "a", "a", "a", "b", "b", "b", "b"],
};

function printIntervals(fit: components["schemas"]["LinearFit"]): void {
  for (const { term, ci_lower, ci_upper } of fit.coefficients) {
    // A limit is null where a coefficient is not estimable, and the compiler insists on the check.
    if (ci_lower !== null && ci_upper !== null) {
      console.log(`${term}: ${ci_lower.toFixed(2)} to ${ci_upper.toFixed(2)}`);
    }
  }
}

const fit = await betahat.POST("/v1/regression/linear", {
  body: { data, model: "score ~ dose + site" },
});
if (fit.error) throw new Error(fit.error.detail);
printIntervals(fit.data);

const batch = await betahat.POST("/v1/batch", {
  body: {
    data,
    by: ["site"],
    analyses: [
      { analysis: "regression/linear", model: "score ~ dose" },
      { analysis: "t-test", outcome: "score" },
    ],
  },
});
if (batch.error) throw new Error(batch.error.detail);
for (const item of batch.data.results) {
  // `analysis` narrows `result` to the reply of that analysis.
  if (item.analysis === "regression/linear" && item.result) printIntervals(item.result);
}
