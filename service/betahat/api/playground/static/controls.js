// Inputs. Each is `{ node, read }`, where `read()` gives its value, or undefined if it is empty.

import { element } from "./dom.js";

export function select(options, initial, blank) {
  const all = blank === undefined ? options : [undefined, ...options];
  const node = element(
    "select",
    {},
    all.map((value) => element("option", { selected: value === initial }, String(value ?? blank))),
  );
  return { node, read: () => all[node.selectedIndex] };
}

/** The values come in the order of `options`. */
export function checklist(options, initial = []) {
  const boxes = options.map((value) =>
    element("input", { type: "checkbox", checked: initial.includes(value) }),
  );
  const labels = boxes.map((box, index) => element("label", {}, box, options[index]));
  const read = () => unlessEmpty(options.filter((_, index) => boxes[index].checked));
  return { node: element("div", { class: "checklist", role: "group" }, labels), read };
}

export function checkbox(initial) {
  const node = element("input", { type: "checkbox", checked: initial === true });
  return { node, read: () => node.checked || undefined };
}

export function line(initial, placeholder, parse = String) {
  const attributes = { type: "text", placeholder, spellcheck: "false", autocapitalize: "off" };
  const node = element("input", { ...attributes, value: initial });
  return { node, read: () => (node.value.trim() ? parse(node.value) : undefined) };
}

export function area(initial, placeholder, parse) {
  const attributes = { rows: 3, placeholder, spellcheck: "false", autocapitalize: "off" };
  const node = element("textarea", attributes, initial);
  return { node, read: () => (node.value.trim() ? parse(node.value) : undefined) };
}

export const lines = (initial = [], parse = String) =>
  area(initial.join("\n"), "One a line", (text) =>
    text
      .split("\n")
      .filter((item) => item.trim())
      .map((item) => parse(item)),
  );

export const json = (initial, placeholder) =>
  area(initial === undefined ? "" : JSON.stringify(initial), placeholder, orAsTyped(JSON.parse));

/** What cannot be parsed is sent as it was typed, and the service says what is wrong with it. */
const orAsTyped = (parse) => (text) => {
  try {
    return parse(text);
  } catch {
    return text;
  }
};

export const asNumber = (text) => (Number.isFinite(Number(text)) ? Number(text) : text);

const unlessEmpty = (list) => (list.length ? list : undefined);
