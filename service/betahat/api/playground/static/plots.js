// Draws Vega-Lite specs under a content security policy that allows no eval and no inline style.

import { element } from "./dom.js";

const OPTIONS = {
  renderer: "svg",
  actions: false,
  ast: true, // interpret expressions, instead of compiling them
  defaultStyle: false,
  tooltip: { disableDefaultStyle: true },
};
const PANEL_WIDTH = 280;

const vega = import("../vega.js");
let views = [];

/** A grid of figures, which fills in once it is on the page. */
export function figuresOf(plots) {
  const specs = Object.values(plots ?? {});
  const figure = (spec) => {
    const isWide = spec.concat || spec.vconcat || spec.width > 400;
    const node = element("figure", { class: isWide && "wide" }, element("small", {}, "Drawing…"));
    draw(node, spec).catch(() => node.replaceChildren(`Could not draw: ${spec.description}`));
    return node;
  };
  return specs.length > 0 && element("div", { class: "figures" }, specs.map(figure));
}

/** Frees the listeners and data of every plot drawn so far. */
export function discardFigures() {
  for (const view of views) view.finalize();
  views = [];
}

async function draw(node, spec) {
  await vega;
  await new Promise((resolve) => setTimeout(resolve));
  if (!node.isConnected) return;
  const room = (node.closest("section").clientWidth / PANEL_WIDTH) | 0 || 1;
  const fitted = spec.concat ? { ...spec, columns: Math.min(spec.columns, room) } : spec;
  views.push(await window.vegaEmbed(node, fitted, OPTIONS));
}
