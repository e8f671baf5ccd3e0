// Getting work in and out: dropped files, the export dialog, and copying as code.
import { control } from "./controls.js";
import { download, h } from "./dom.js";

const MAX_UPLOAD_BYTES = 32_000_000;

/** Resolves to the reason, if it is refused. @type {(app: App, suffix: string, options?: Values) => Promise<string | undefined>} */
export async function save(app, suffix, options = {}) {
  const [header, bytes] = await app.busy(app.ask({ type: "export", suffix, options }));
  if (header.error) return header.error;
  download(header.name, bytes);
  app.tell(`Saved ${header.name}`);
}

/** `role` is "open", or the input that the file is for. @type {(app: App, file?: File, role?: string) => Promise<void>} */
async function openFile(app, file, role = "open") {
  if (!file) return;
  if (file.size > MAX_UPLOAD_BYTES) return app.tell("The studio opens files of up to 32 MB.");
  const suffix = `.${file.name.split(".").pop()}`.toLowerCase();
  const opened = await app.send({ type: "open", suffix, role }, new Uint8Array(await file.arrayBuffer()));
  if (opened) app.player.playing = true;
  else app.send({ type: "scene" }); // The file may still have other entries to offer.
}

/** @type {(app: App, role: string) => void} */
export function pickFile(app, role) {
  const input = h("input", { type: "file" });
  input.onchange = () => openFile(app, input.files?.[0], role);
  input.click();
}

/** While a file is held over the page, offer a zone for each of its uses. @type {(app: App, root: HTMLElement) => Element} */
export function dropZones(app, root) {
  const zones = h("div.zones", { hidden: true });
  root.addEventListener("dragenter", () => {
    if (!zones.hidden) return;
    const roles = Object.keys(app.system.inputs).filter((name) => app.system.inputs[name].picture);
    zones.replaceChildren(h("div", {}, "Open"), ...roles.map((role) => h("div", { "data-role": role }, `Use as ${role}`)));
    zones.hidden = false;
  });
  root.addEventListener("dragover", (event) => event.preventDefault());
  root.addEventListener("dragleave", (event) => (zones.hidden = !root.contains(/** @type {Node} */ (event.relatedTarget))));
  root.addEventListener("drop", (event) => {
    event.preventDefault();
    zones.hidden = true;
    openFile(app, event.dataTransfer?.files[0], /** @type {HTMLElement} */ (event.target).dataset.role);
  });
  return zones;
}

/** @type {(app: App, catalogue: Catalogue) => HTMLDialogElement} */
export function exportDialog(app, { formats, export_options: declarations }) {
  /** @type {Values} */
  const chosen = {};
  const problem = h("p.problem", { role: "alert" });
  const code = h("pre", { hidden: true, tabindex: 0 });
  const options = declarations.map((declared) => {
    const one = control(declared, (value) => {
      chosen[declared.name] = value;
    });
    one.show(declared.default);
    return one;
  });
  const format = control({ name: "format", choices: Object.keys(formats), about: "Every file that can carries its recipe." }, showOptions);
  const applies = (/** @type {string} */ option) => formats[format.input.value].includes(option);
  /** @returns {undefined} */
  function showOptions() {
    for (const { name, element } of options) element.hidden = !applies(name);
  }
  format.show(".png");
  showOptions();

  async function submit() {
    const given = Object.entries(chosen).filter(([name, value]) => applies(name) && value != null);
    problem.textContent = (await save(app, format.input.value, Object.fromEntries(given))) ?? "";
    if (!problem.textContent) dialog.close();
  }
  /** @param {"command" | "python"} language */
  async function copy(language) {
    const [{ text, error }, recipe] = await app.ask({ type: "code", language });
    problem.textContent = error ?? "";
    if (error) return;
    Object.assign(code, { textContent: text, hidden: false });
    if (recipe.length) download("mottle-recipe.toml", recipe);
    navigator.clipboard?.writeText(text).catch(() => (problem.textContent = "Select the text above to copy it."));
  }
  const buttons = [
    h("button.primary", { onclick: submit }, "Save file"),
    h("button", { onclick: () => copy("command") }, "Copy as command"),
    h("button", { onclick: () => copy("python") }, "Copy as Python"),
    h("button", { onclick: () => dialog.close() }, "Close"),
  ];
  const fields = h("div.options", {}, [format, ...options].map(({ element }) => element));
  const dialog = h("dialog", { "aria-label": "Export" }, h("h2", {}, "Export"), fields, code, problem, h("div.row", {}, buttons));
  dialog.addEventListener("close", () => (code.hidden = true));
  return dialog;
}
