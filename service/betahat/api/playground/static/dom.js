// Every string reaches the page as a text node, so no name or value can become markup.

/** An element. An attribute that starts with `on` is a listener; a false one is left out. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return node;
}

export const byId = (id) => document.getElementById(id);

export const folded = (title, ...children) =>
  element("details", {}, element("summary", {}, title), children);

/** `odds_ratio_ci_lower` reads "Odds ratio CI lower". */
export const words = (name) =>
  name
    .replaceAll("_", " ")
    .replace(/\b(aic|anova|auc|bf|bic|ci|mae|rmse|sd|se|vif)\b/g, (short) => short.toUpperCase())
    .replace(/\br squared/, "R²")
    .replace(/^(?!df\b)[a-z](?=\w)/, (letter) => letter.toUpperCase());

/** The API's descriptions, with what they put between backticks as code. */
export const prose = (text = "") =>
  text.split("`").map((piece, index) => (index % 2 ? element("code", {}, piece) : piece));

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
