// Shows each mistake beside the field that its JSON pointer names.

import { element } from "./dom.js";

let serial = 0;

export function clearErrors(form) {
  for (const message of form.querySelectorAll(".error")) message.remove();
  for (const input of form.querySelectorAll("[aria-invalid]")) {
    input.removeAttribute("aria-invalid");
    input.removeAttribute("aria-errormessage");
  }
}

/** A mistake with no field of its own goes to the nearest that holds it, or by the Run button. */
export function showErrors(form, { detail, errors }) {
  const fields = [...form.querySelectorAll("[data-pointer]")];
  fields.sort((a, b) => b.dataset.pointer.length - a.dataset.pointer.length);
  for (const [index, mistake] of (errors.length ? errors : [{ detail }]).entries()) {
    const pointer = `${mistake.pointer ?? ""}/`;
    const field = fields.find(({ dataset }) => pointer.startsWith(`${dataset.pointer}/`));
    const id = `error-${++serial}`;
    field.append(element("p", { class: "error", role: "alert", id }, mistake.detail));
    field.closest("details")?.setAttribute("open", "");
    const input = field.querySelector("input, select, textarea");
    input?.setAttribute("aria-invalid", "true");
    input?.setAttribute("aria-errormessage", id);
    if (index > 0) continue;
    input?.focus();
    field.scrollIntoView({ block: "nearest" });
    if (mistake.position != null && input?.type === "text") {
      const offset = [...input.value].slice(0, mistake.position).join("").length;
      input.setSelectionRange(offset, offset + 1);
    }
  }
}
