// All that a dashboard needs to call betahat.

/** A refusal, with the RFC 9457 problem that the service sent. */
export class ProblemError extends Error {
  constructor(problem) {
    super(problem.detail);
    this.problem = { errors: [], ...problem };
  }
}

/**
 * Posts `spec` to /v1/`path`, as JSON or beside a file, and resolves to the reply.
 * It uses XMLHttpRequest since fetch cannot report the progress of an upload.
 */
export function post({ path, spec, file }, { key, signal, onUpload } = {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `v1/${path}`);
    if (key) request.setRequestHeader("Authorization", `Bearer ${key}`);
    request.upload.onprogress = (event) => onUpload?.(event.loaded / event.total);
    request.onabort = () => reject(signal.reason);
    request.onerror = () =>
      reject(
        new ProblemError({ detail: "The service cannot be reached, or the file has changed." }),
      );
    request.onload = () => {
      const isJson = /json/.test(request.getResponseHeader("Content-Type"));
      const body = isJson ? JSON.parse(request.response) : request.response;
      if (request.status === 200) resolve(body);
      else reject(new ProblemError(isJson ? body : { detail: `HTTP status ${request.status}.` }));
    };
    signal?.addEventListener("abort", () => request.abort());
    if (file) {
      const form = new FormData();
      form.append("spec", JSON.stringify(spec));
      form.append("data", file);
      request.send(form);
    } else {
      request.setRequestHeader("Content-Type", "application/json");
      request.send(JSON.stringify(spec));
    }
  });
}

/** The same request for a POSIX shell. The key stays out of it. */
export function asCurl({ path, spec, file }, { key } = {}) {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const json = JSON.stringify(spec);
  const lines = [`curl ${quoted(new URL(`v1/${path}`, location).href)}`];
  if (key) lines.push('-H "Authorization: Bearer $BETAHAT_KEY"');
  if (file) {
    lines.push(`-F ${quoted(`data=@"${file.name.replace(/["\\]/g, "\\$&")}"`)}`);
    lines.push(`--form-string ${quoted(`spec=${json}`)}`);
  } else {
    lines.push("-H 'Content-Type: application/json'", `--data-raw ${quoted(json)}`);
  }
  return lines.join(" \\\n  ");
}

/** Each analysis in the OpenAPI document, with the JSON Schema of its request. */
export async function catalogue() {
  const { paths, components } = await (await fetch("openapi.json")).json();
  const resolved = ({ $ref, ...schema }) => {
    if ($ref) return { ...resolved(components.schemas[$ref.split("/").pop()]), ...schema };
    const properties = Object.entries(schema.properties ?? {}).map(([k, v]) => [k, resolved(v)]);
    return {
      ...schema,
      ...(schema.properties && { properties: Object.fromEntries(properties) }),
      ...(schema.anyOf && { anyOf: schema.anyOf.map(resolved) }),
      ...(schema.items && { items: resolved(schema.items) }),
    };
  };
  return Object.entries(paths)
    .filter(([, { post }]) => post && !post.tags.includes("Files and batches"))
    .map(([url, { post }]) => {
      const { schema, example } = post.requestBody.content["application/json"];
      const path = url.replace("/v1/", "");
      return { path, area: post.tags[0], summary: post.summary, schema: resolved(schema), example };
    });
}
