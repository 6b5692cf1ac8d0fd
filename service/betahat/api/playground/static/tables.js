// Tables from a reply's shape: an array of objects, an object of arrays, or plain values.

import { element, folded, words } from "./dom.js";

const HIDDEN = new Set(
  `version warnings text plots r_code fitted_model inputs codings parts model_term sample
  diagnostics histogram curves roc matrix standardized_ci_lower standardized_ci_upper`.split(/\s+/),
);
// Under these the keys are the caller's own names.
const BY_NAME = new Set(["data", "codes", "estimates", "dot_products"]);
// What a reader looks for first. Where a block has two of these, its other values are folded away.
const HEADLINES = new Set(
  `r_squared adj_r_squared f_statistic chi_squared nagelkerke aic p_value estimate statistic df
  ci_lower ci_upper cohens_d n n_to_recruit power effect_size bf10 evidence auc accuracy
  sensitivity specificity`.split(/\s+/),
);
const HEADINGS = new Map(
  Object.entries({
    std_error: "SE",
    p_value: "p",
    p_adjusted: "Adjusted p",
    ci_lower: "Lower CI",
    ci_upper: "Upper CI",
    adj_r_squared: "Adjusted R²",
    f_statistic: "F",
    chi_squared: "χ²",
    cohens_d: "Cohen's d",
    bf10: "BF₁₀",
  }),
);
const MOST_ROWS = 200;
const MOST_ITEMS = 12;

const isObject = (value) => value instanceof Object && !Array.isArray(value);
const isRows = (value) => Array.isArray(value) && isObject(value[0]);
const isEmpty = (value) => value == null || (value instanceof Object && !Object.keys(value).length);
const heading = (key) => HEADINGS.get(key) ?? words(key);

export function cell(key, value) {
  if (isEmpty(value)) return "—";
  if (Array.isArray(value)) {
    const more = value.length > MOST_ITEMS ? ` and ${value.length - MOST_ITEMS} more` : "";
    return (
      value
        .slice(0, MOST_ITEMS)
        .map((item) => cell(key, item))
        .join(", ") + more
    );
  }
  if (isObject(value)) {
    return Object.entries(value)
      .map(([name, item]) => `${name} = ${cell("", item)}`)
      .join(", ");
  }
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return /^(evidence|strength)$/.test(key) ? words(value) : value;
  if (/^p_(value|adjusted)$/.test(key)) {
    return value < 0.001 ? "< .001" : value.toFixed(3).replace(/^0/, "");
  }
  const size = Math.abs(value);
  if (size >= 1e16 || (size > 0 && size < 1e-4)) return value.toExponential(2);
  return size >= 1000 || Number.isInteger(value) ? value.toFixed(0) : value.toPrecision(4);
}

/** Everything in a block, as headed tables and lists of values. The main one comes first. */
export function tablesOf(block, title = "") {
  const entries = Object.entries(block).filter(([k, value]) => !HIDDEN.has(k) && !isEmpty(value));
  const plain = entries.filter(
    ([key, value]) => key === "at" || !(isObject(value) || isRows(value)),
  );
  const inner = entries
    .filter((entry) => !plain.includes(entry))
    .map(([key, value]) => {
      const name = title ? `${title}: ${heading(key)}` : heading(key);
      if (isRows(value)) return table(name, value.map(dated).flatMap(spread), heading);
      if (BY_NAME.has(key)) return byName(name, value);
      return "row" in value ? table(name, rowsOf(value), heading) : tablesOf(value, name);
    });
  const headlines = plain.filter(([key]) => HEADLINES.has(key));
  const isSettings = !title && inner.length > 0;
  const first = headlines.length > 1 ? headlines : isSettings ? [] : plain;
  const rest = plain.filter((entry) => !first.includes(entry));
  const more = rest.length > 0 && folded(title ? "More" : "Details", values(rest));
  const own = first.length > 0 && [element("h3", {}, title || "Result"), values(first)];
  return (title ? [own, more, ...inner] : [own, ...inner, more]).filter(Boolean);
}

/** The summary of a date column is in days since 1970. */
function dated(row) {
  if (row.type !== "date" || row.mean == null) return row;
  const day = (days) => (days == null ? null : new Date(days * 86_400_000).toJSON()?.slice(0, 10));
  const places = ["mean", "median", "min", "q1", "q3", "max", "ci_lower", "ci_upper"];
  const dates = Object.fromEntries(places.map((key) => [key, day(row[key])]));
  return { ...row, ...dates, modes: row.modes.map(day) };
}

/** A row that lists objects, such as a column's levels, becomes a row for each. */
function spread(row) {
  const [key, items] = Object.entries(row).find(([k, v]) => !HIDDEN.has(k) && isRows(v)) ?? [];
  return key ? items.map((item) => ({ ...row, [key]: null, ...item })) : [row];
}

function rowsOf(columns) {
  const lists = Object.entries(columns).filter(([, list]) => Array.isArray(list));
  return (lists[0]?.[1] ?? []).map((_, row) =>
    Object.fromEntries(lists.map(([key, list]) => [key, list[row]])),
  );
}

function byName(title, block) {
  const lengths = new Set(Object.values(block).map((list) => list.length));
  if (lengths.size === 1 && !lengths.has(undefined)) return table(title, rowsOf(block), String);
  return [element("h3", {}, title), values(Object.entries(block), String)];
}

function values(entries, label = heading) {
  const pair = ([key, value]) =>
    element("div", {}, element("dt", {}, label(key)), element("dd", {}, cell(key, value)));
  return element("dl", {}, entries.map(pair));
}

function table(title, all, label) {
  const rows = all.slice(0, MOST_ROWS);
  const keys = Object.keys(rows[0] ?? {}).filter(
    (key) => (label === String || !HIDDEN.has(key)) && rows.some((row) => !isEmpty(row[key])),
  );
  const isNumber = (key) => rows.some((row) => typeof row[key] === "number");
  // What a row is about comes first, though the vocabulary of estimates precedes it on the wire.
  const isLabel = (key) => /^(term|x|y|contrast|hypothesis|at|column|group|terms)$/.test(key);
  keys.sort((a, b) => isLabel(b) - isLabel(a));
  const cells = (tag, text) =>
    element(
      "tr",
      {},
      keys.map((key) => element(tag, { class: isNumber(key) && "number" }, text(key))),
    );
  const body = rows.map((row) => cells("td", (key) => cell(key, row[key])));
  return [
    element("h3", {}, title),
    element(
      "div",
      { class: "scroller", tabindex: 0, role: "region", "aria-label": title },
      element("table", {}, element("thead", {}, cells("th", label)), element("tbody", {}, body)),
    ),
    all.length > rows.length &&
      element("small", {}, `The first ${rows.length} of ${all.length} rows.`),
  ];
}
