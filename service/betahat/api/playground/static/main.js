// Wires the page together. The service keeps nothing, so the file goes with every request.

import { ProblemError, asCurl, catalogue, post } from "./api.js";
import { byId, element, folded, prose, save, words } from "./dom.js";
import { clearErrors, showErrors } from "./errors.js";
import { EXAMPLES, exampleFile } from "./examples.js";
import { objectControl, requestForm } from "./form.js";
import { showResult, splitFits } from "./result.js";

const WANTED = ["text", "plots", "r_code", "fitted_model"];

const analyses = await catalogue();
const page = byId("request");
const fileSchema = analyses[0].schema.properties.file.anyOf[0];
const fileOptions = objectControl(fileSchema, {}, { pointer: "/file", columns: [] });
const state = { file: null, columns: [], form: null, lastFit: null, work: null };

const chosen = () => analyses.find(({ path }) => path === byId("analysis").value);
const credentials = () => ({ key: byId("key").value.trim() });

/** `regression/linear/compare` reads "Linear regression: compare". */
const titleOf = (path) =>
  words(
    path.replace(/^regression\/(\w+)/, "$1 regression").replace(/-(?=means|sizes)/, " "),
  ).replace("/", ": ");

/** Runs one task at a time, with its progress by the Run button and its errors by their fields. */
async function attempt(task) {
  state.work?.abort();
  const work = (state.work = new AbortController());
  const [progress, status, started] = [byId("progress"), byId("status"), Date.now()];
  const onUpload = (share) =>
    share < 1 ? (progress.value = share) : progress.removeAttribute("value");
  const setBusy = (busy) => (progress.hidden = byId("cancel").hidden = !busy);
  const timer = setInterval(() => {
    setBusy(true);
    const doing = progress.hasAttribute("value") ? "Uploading" : "Working";
    status.textContent = `${doing}… ${Math.round((Date.now() - started) / 1000)} s`;
  }, 400);
  clearErrors(page);
  progress.removeAttribute("value");
  byId("result").setAttribute("aria-busy", "true");
  let outcome = "Done.";
  try {
    await task((request) => post(request, { ...credentials(), signal: work.signal, onUpload }));
  } catch (error) {
    outcome = work.signal.aborted ? "Cancelled." : "";
    byId("result").classList.add("stale");
    if (!work.signal.aborted) refuse(error.problem ?? { detail: error.message, errors: [] });
  }
  clearInterval(timer);
  if (state.work !== work) return;
  setBusy(false);
  status.textContent = outcome;
  byId("result").removeAttribute("aria-busy");
}

function refuse(problem) {
  if (problem.code !== "unauthorized") return showErrors(page, problem);
  byId("key-field").hidden = false;
  showErrors(page, {
    errors: [{ pointer: "/key", detail: "This service needs one of its keys." }],
  });
}

function withFile(spec) {
  const file = fileOptions.read();
  return { spec: Object.keys(file).length ? { ...spec, file } : spec, file: state.file };
}

/** Opens a file, with the analysis that its example comes with. */
async function load(send, file, example) {
  Object.assign(state, { file, columns: [] });
  byId("dataset").replaceChildren();
  byId("result").classList.add("stale");
  byId("analysis").value = example?.path ?? chosen().path;
  showForm();
  // One sampled row gives the columns' names and the row count, however large the file is.
  const { data, sample, warnings } = await send({ path: "sample", ...withFile({ n: 1 }) });
  state.columns = Object.keys(data);
  const name = element("a", { href: "#", title: "Download" }, file.name);
  name.addEventListener("click", (event) => {
    event.preventDefault();
    save(file, file.name);
  });
  const size = `: ${sample.n_total} rows, ${state.columns.length} columns.`;
  const notes = [example && `From ${example.credit}.`, ...warnings.map((w) => w.message)];
  byId("dataset").replaceChildren(name, [size, ...notes].filter(Boolean).join(" "));
  showForm(example?.spec);
  if (example) await run(send);
}

function showForm(initial) {
  const analysis = chosen();
  const { properties } = analysis.schema;
  const { lastFit } = state;
  const about = [...prose(analysis.summary), "."];
  let columns = state.columns;
  if ("fitted_model" in properties) {
    columns = lastFit?.inputs.map(({ column }) => column) ?? [];
    about.push(
      lastFit
        ? [
            " It uses your last fit, ",
            element("code", {}, lastFit.model),
            ` on ${lastFit.sample.n_used} rows.`,
          ]
        : " Fit a regression first.",
    );
  }
  const isSelfContained = !("data" in properties || "fitted_model" in properties);
  state.form = requestForm(
    analysis,
    initial ?? (isSelfContained ? analysis.example : carried()),
    columns,
  );
  byId("about").replaceChildren(...about.flat());
  byId("options").replaceChildren(state.form.node);
}

/** The formula goes along from one kind of model to the next. */
function carried() {
  const { model, models, variables } = state.form?.read() ?? {};
  const formula = state.columns.length ? (model ?? models?.[0]) : undefined;
  return { model: formula, models: formula && [formula], variables: formula && variables };
}

function currentRequest() {
  const { path, schema } = chosen();
  const spec = state.form.read();
  if ("fitted_model" in schema.properties && !spec.equation) {
    if (!state.lastFit) throw new ProblemError({ detail: "Fit a regression first." });
    spec.fitted_model = state.lastFit.fitted_model;
  }
  const offered = schema.properties.include?.items.enum;
  // Cross-validation takes a fit's options, but returns no fit.
  const isWanted = (name) =>
    offered.includes(name) && !(name === "fitted_model" && "folds" in schema.properties);
  if (offered) spec.include = WANTED.filter(isWanted);
  const needsData =
    schema.required?.includes("data") || ("data" in schema.properties && state.form.usesColumns());
  if (needsData && !state.file) {
    throw new ProblemError({
      errors: [{ pointer: "/data", detail: "Choose a file or an example." }],
    });
  }
  return { path, ...(needsData ? withFile(spec) : { spec }) };
}

async function run(send) {
  const request = currentRequest();
  const reply = await send(request);
  const fit = splitFits(reply).fits.at(-1)?.[1] ?? reply;
  if (fit.fitted_model) state.lastFit = fit;
  const title = titleOf(request.path);
  const onReport = () => attempt((send) => downloadReport(send, request, title));
  byId("result").classList.remove("stale");
  showResult(byId("result"), { title, reply, curl: asCurl(request, credentials()), onReport });
}

async function downloadReport(send, { path, spec: { file: options, ...item }, file }, title) {
  const spec = {
    title: file?.name ?? title,
    file: options,
    analyses: [{ analysis: path, ...item }],
  };
  const html = await send({ path: "report", spec, file });
  save(new Blob([html], { type: "text/html" }), "report.html");
}

function openExample() {
  const name = byId("example").value;
  if (name) attempt(async (send) => load(send, await exampleFile(name), EXAMPLES[name]));
}

function openFile(file) {
  if (!file) return;
  byId("example").value = byId("file").value = "";
  attempt((send) => load(send, file));
}

const reopen = () => (byId("example").value ? openExample() : openFile(state.file));

for (const area of new Set(analyses.map((analysis) => analysis.area))) {
  const own = analyses.filter((analysis) => analysis.area === area);
  const options = own.map(({ path }) => element("option", { value: path }, titleOf(path)));
  byId("analysis").append(element("optgroup", { label: area }, options));
}
for (const [value, { title }] of Object.entries(EXAMPLES)) {
  byId("example").append(element("option", { value }, title));
}
byId("file-options").append(folded("How to read the file", fileOptions.node));

byId("file").addEventListener("change", ({ target }) => openFile(target.files[0]));
byId("example").addEventListener("change", openExample);
byId("file-options").addEventListener("change", reopen);
byId("key").addEventListener("change", reopen);
byId("analysis").addEventListener("change", () => {
  clearErrors(page);
  showForm();
});
byId("cancel").addEventListener("click", () => {
  state.work.abort();
  byId("run").focus();
});
page.addEventListener("submit", (event) => {
  event.preventDefault();
  if (document.activeElement.closest("#key-field, #file-options")) return; // it reopens the file
  attempt(async (send) => {
    await run(send);
    byId("result").focus();
    byId("result").scrollIntoView();
  });
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  openFile(event.dataTransfer.files[0]);
});

byId("example").selectedIndex = 1;
openExample();
