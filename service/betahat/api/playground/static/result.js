// A reply, laid out for a reader: words first, then verdicts, tables and plots.

import { element, folded, words } from "./dom.js";
import { discardFigures, figuresOf } from "./plots.js";
import { cell, tablesOf } from "./tables.js";

const VERDICTS = { ok: "✓", check: "!", not_assessed: "–" };
const NESTED = {
  final: "The chosen model",
  with_outliers: "With all rows",
  without_outliers: "Without the flagged rows",
};

/** The whole fits inside a reply, each with a heading, and the reply without them. */
export function splitFits(reply) {
  const own = { ...reply };
  const fits = Object.entries(NESTED).flatMap(([key, title]) => {
    delete own[key];
    return reply[key] ? [[title, reply[key]]] : [];
  });
  if (reply.models?.[0]?.coefficients) {
    delete own.models;
    fits.push(...reply.models.map((fit, index) => [`Model ${index + 1}`, fit]));
  }
  return { own, fits };
}

export function showResult(place, { title, reply, curl, onReport }) {
  discardFigures();
  const { own, fits } = splitFits(reply);
  const nested = fits.map(([heading, fit], index) => {
    const node = folded(heading, body(fit));
    node.className = "fit";
    node.open = index === fits.length - 1;
    return node;
  });
  const report = element("button", { type: "button", onclick: onReport }, "Download report");
  const buttons = element("div", { class: "actions" }, copier("Copy as curl", curl), report);
  const content = element(
    "div",
    {},
    element("header", {}, element("h2", {}, title), buttons),
    body(own),
    nested,
    folded("The request, as curl", element("pre", { id: "curl" }, curl)),
  );
  place.replaceChildren(content);
}

function body(reply) {
  const { text, sample, warnings, diagnostics, r_code: script } = reply;
  const [mainTable, ...otherTables] = tablesOf(reply);
  return [
    sample && element("small", {}, `Used ${sample.n_used} of ${sample.n_total} rows.`),
    text && [headline(text.apa), element("p", {}, text.summary)],
    warnings.map(({ message }) => element("p", { class: "warning" }, message)),
    diagnostics && element("div", { class: "verdicts" }, Object.entries(diagnostics).map(verdict)),
    mainTable,
    figuresOf(reply.plots),
    otherTables,
    script && folded("R code", element("pre", {}, script), copier("Copy R code", script)),
  ];
}

function headline(apa) {
  const results = apa.split("; ");
  return element("p", { class: results.length > 1 ? "apa several" : "apa" }, results.join("\n"));
}

function verdict([name, { verdict, advice, test, p_value: p }]) {
  const mark = element("b", { "aria-hidden": "true" }, VERDICTS[verdict] ?? "");
  const evidence = p != null && ` ${test} test, p: ${cell("p_value", p)}.`;
  const summary = [mark, `${words(name)}: ${verdict.replace("_", " ")}`];
  const node = folded(summary, element("p", {}, advice, evidence));
  node.className = verdict;
  return node;
}

function copier(label, text) {
  const button = element("button", { type: "button", "aria-live": "polite" }, label);
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), 1500);
    } catch {
      // Over plain HTTP from another machine there is no clipboard, so select the text instead.
      const shown = [...document.querySelectorAll("pre")].find((pre) => pre.textContent === text);
      shown.parentElement.open = true;
      shown.scrollIntoView();
      getSelection().selectAllChildren(shown);
    }
  });
  return button;
}
