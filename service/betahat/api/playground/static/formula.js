// Builds a formula from chosen columns. The text stays editable, and is what gets sent.

import { checklist, select } from "./controls.js";
import { element } from "./dom.js";

const spelt = (name) =>
  /^[A-Za-z][\w.]*$/.test(name) ? name : `\`${name.replace(/[\\`]/g, "\\$&")}\``;

/** Pickers that write into `input`. Where it holds a model a line, they write the first. */
export function formulaPickers(input, columns) {
  const [left = "", right = ""] = input.value.split("\n")[0].split(" ~ ");
  const terms = right.split(/ [+*] /);
  const outcome = select(
    columns,
    columns.find((name) => spelt(name) === left),
    "(choose)",
  );
  const predictors = checklist(
    columns,
    columns.filter((name) => terms.includes(spelt(name))),
  );
  predictors.node.setAttribute("aria-label", "Predictors");

  function hideOutcome() {
    for (const [index, label] of [...predictors.node.children].entries()) {
      label.hidden = columns[index] === outcome.read();
    }
  }

  function write() {
    hideOutcome();
    const chosen = (predictors.read() ?? []).filter((name) => name !== outcome.read());
    const side = outcome.read() === undefined ? "" : spelt(outcome.read());
    const formula = `${side} ~ ${chosen.map(spelt).join(" + ") || "1"}`;
    input.value = [formula, ...input.value.split("\n").slice(1)].join("\n");
  }

  hideOutcome();
  outcome.node.id = "formula-outcome";
  const label = element("label", { for: outcome.node.id }, "Outcome");
  return element(
    "div",
    { onchange: write },
    element("div", { class: "field" }, label, outcome.node),
    element("div", { class: "field" }, element("span", {}, "Predictors"), predictors.node),
  );
}
