// Makes a form from a request's JSON Schema, so that a new analysis needs no code here.

import * as controls from "./controls.js";
import { element, folded, prose, words } from "./dom.js";
import { formulaPickers } from "./formula.js";

// JSON Schema says that these are text. The API's vocabulary says that the text names columns.
const NAMES_COLUMNS = new Set(
  "outcome group paired_with x y weights strata cluster column columns controls of by".split(" "),
);
const SENT_BY_THE_PAGE = new Set(["data", "file", "include", "fitted_model"]);
const ABOUT_THE_DATA = new Set(["variables", "exclude_rows"]);
const SELDOM_NEEDED = new Set(["seed", "weights", "event", "exclude_rows", "keep", "adjust"]);
const JSON_HINTS = {
  variables: '{"dose": {"type": "categorical"}, "age": {"missing": [-99]}}',
  at: '{"dose": [1, 2, 4]}',
  contrasts: '{"drug": [-1, 0.5, 0.5]}',
  groups: '[{"mean": 5, "sd": 2, "n": 30}]',
  slopes: '{"dose": 0.4}',
};

let serial = 0;

/** The form of a whole request. Fields with a default, and rare ones, are folded away. */
export function requestForm({ schema, example }, initial, columns) {
  const names = Object.keys(schema.properties).filter((name) => !SENT_BY_THE_PAGE.has(name));
  names.sort((a, b) => ABOUT_THE_DATA.has(a) - ABOUT_THE_DATA.has(b));
  const fields = names.map((name) =>
    field(name, schema.properties[name], initial[name], { pointer: "", columns }),
  );
  const isPlain = (name) => {
    const [kind] = kindsOf(schema.properties[name]);
    const hasDefault = "x-default" in schema.properties[name];
    const isRare = SELDOM_NEEDED.has(name) || (kind.items ?? kind).type === "object";
    return schema.required?.includes(name) || name in example || !(hasDefault || isRare);
  };
  const nodes = (plain) => fields.filter((f) => isPlain(f.name) === plain).map((f) => f.node);
  const more = nodes(false).length > 0 && folded("More options", nodes(false));
  const read = () => valuesOf(fields);
  const usesColumns = () => Object.keys(read()).some((name) => NAMES_COLUMNS.has(name));
  return { node: element("div", {}, nodes(true), more), read, usesColumns };
}

/** The fields of an object, as one control. */
export function objectControl(schema, initial, context) {
  const fields = Object.entries(schema.properties).map(([name, property]) =>
    field(name, property, initial?.[name], context),
  );
  const node = element(
    "div",
    { class: "nested", role: "group" },
    fields.map((f) => f.node),
  );
  return { node, read: () => valuesOf(fields) };
}

const valuesOf = (fields) =>
  Object.fromEntries(fields.map((f) => [f.name, f.read()]).filter(([, v]) => v !== undefined));

const kindsOf = (schema) => (schema.anyOf ?? [schema]).filter(({ type }) => type !== "null");

/** A control with its label and help. `data-pointer` is where its errors will be shown. */
function field(name, schema, initial, { pointer, columns }) {
  const context = { pointer: `${pointer}/${name}`, columns };
  const { node, read, labelled = node } = control(name, schema, initial, context);
  const id = (labelled.id = `field-${++serial}`);
  labelled.setAttribute("aria-labelledby", `${id}-label`);
  labelled.setAttribute("aria-describedby", `${id}-help`);
  const label = element("label", { id: `${id}-label`, for: id }, words(name));
  const text = schema.description?.replace(/ Default: .*$/, "");
  const help = element("small", { id: `${id}-help` }, prose(text));
  const own = element(
    "div",
    { class: "field", "data-pointer": context.pointer },
    label,
    node,
    help,
  );
  if (name !== "model" && name !== "models") return { name, read, node: own };
  own.classList.add("formula");
  return { name, read, node: [formulaPickers(node, columns), own] };
}

function control(name, schema, initial, context) {
  const kinds = kindsOf(schema);
  const [kind] = kinds;
  const preset = schema["x-default"];
  if (name === "model") return controls.line(initial, "y ~ x + g");
  if (name === "models") return controls.lines(initial);
  if (NAMES_COLUMNS.has(name)) {
    if (kind.type === "array") return controls.checklist(context.columns, initial);
    return controls.select(context.columns, initial, "(none)");
  }
  if (kinds.some((k) => k.properties || k.enum || "const" in k)) {
    return choice(kinds, initial ?? preset, preset, context);
  }
  if (kinds.some(({ type }) => type === "string")) {
    return controls.line(initial, preset, name === "sheet" ? controls.asNumber : String);
  }
  if (kind.type === "boolean") return controls.checkbox(initial);
  if (isNumber(kind)) return controls.line(initial, preset, controls.asNumber);
  if (kind.items?.type === "string") return controls.lines(initial);
  if (kind.items && isNumber(kind.items)) return controls.lines(initial, controls.asNumber);
  return controls.json(initial, JSON_HINTS[name] ?? "JSON");
}

const isNumber = ({ type }) => type === "number" || type === "integer";

/** A menu of keywords and of other forms of value. A form that is chosen shows its own control. */
function choice(kinds, initial, preset, context) {
  const options = new Map();
  let chosen = initial;
  for (const kind of kinds) {
    const keywords = kind.enum ?? ("const" in kind ? [kind.const] : []);
    for (const keyword of keywords) options.set(keyword, { read: () => keyword });
    if (keywords.length) continue;
    const fits = kind.properties
      ? initial instanceof Object && Object.keys(initial).every((key) => key in kind.properties)
      : typeof initial === "number";
    const label = kind.properties ? labelOf(kind, kinds) : "a number";
    const inner = kind.properties
      ? objectControl(kind, fits ? initial : {}, context)
      : controls.line(fits ? initial : "", "", controls.asNumber);
    inner.node.setAttribute("aria-label", label);
    options.set(label, inner);
    if (fits) chosen = label;
  }
  const menu = controls.select(
    [...options.keys()],
    chosen,
    preset === undefined ? "(none)" : undefined,
  );
  const place = element("div");
  const show = () => place.replaceChildren(options.get(menu.read())?.node ?? "");
  menu.node.addEventListener("change", show);
  show();
  const read = () => {
    const value = options.get(menu.read())?.read();
    return value === preset ? undefined : value;
  };
  return { node: element("div", {}, menu.node, place), labelled: menu.node, read };
}

const labelOf = (kind, kinds) =>
  kinds.length === 1 ? "yes" : kind.title.replace(/\B[A-Z]/g, " $&").toLowerCase();
