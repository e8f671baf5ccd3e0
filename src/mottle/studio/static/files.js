// Getting work in and out: drops, the export dialog, and copying as code.
import { control } from "./controls.js";
import { download, h } from "./dom.js";

const MOST_BYTES = 32_000_000;

export async function save(app, suffix, options = {}) {
  const [header, bytes] = await app.busy(app.ask({ type: "export", suffix, options }));
  if (!header.error) download(header.name, bytes);
  return header.error ?? app.tell(`Saved ${header.name}`);
}

export async function openFile(app, file, role = "open") {
  if (!file) return;
  if (file.size > MOST_BYTES) return app.tell("The studio opens files of up to 32 MB.");
  const suffix = `.${file.name.split(".").pop().toLowerCase()}`;
  const opened = await app.send({ type: "open", suffix, role }, new Uint8Array(await file.arrayBuffer()));
  if (opened) app.player.playing = true;
  else app.send({ type: "scene" });
}

export function pickFile(app, role) {
  const input = h("input", { type: "file", onchange: () => openFile(app, input.files[0], role) });
  input.click();
}

// While a file is held over the stage, offer a zone for each thing that it could be.
export function dropZones(app, root) {
  const zones = h("div.zones", { hidden: true });
  root.addEventListener("dragenter", () => {
    if (!zones.hidden) return;
    const roles = Object.keys(app.system.inputs).filter((name) => app.system.inputs[name].picture);
    const zone = (role) => h("div", { "data-role": role }, role === "open" ? "Open" : `Use as ${role}`);
    zones.replaceChildren(...["open", ...roles].map(zone));
    zones.hidden = false;
  });
  root.addEventListener("dragover", (event) => event.preventDefault());
  root.addEventListener("dragleave", (event) => (zones.hidden = !root.contains(event.relatedTarget)));
  root.addEventListener("drop", (event) => {
    event.preventDefault();
    zones.hidden = true;
    openFile(app, event.dataTransfer.files[0], event.target.dataset.role);
  });
  return zones;
}

export function exportDialog(app, { formats, export_options: declarations }) {
  const chosen = {};
  const problem = h("p.problem", { role: "alert" });
  const code = h("pre", { hidden: true, tabindex: 0 });
  const options = declarations.map((declared) => {
    const one = control(declared, (value) => void (chosen[declared.name] = value));
    one.show(declared.default);
    return one;
  });
  let suffix = ".png";
  const heeded = (name) => formats[suffix].includes(name) || (name === "frames" && [".png", ".webp"].includes(suffix));
  const refresh = () => options.forEach(({ name, element }) => (element.hidden = !heeded(name)));
  const format = control({ name: "format", choices: Object.keys(formats), about: "Every file that can carries its recipe." }, (value) => {
    suffix = value;
    refresh();
  });
  refresh();

  async function submit() {
    const given = Object.entries(chosen).filter(([name, value]) => heeded(name) && value != null);
    problem.textContent = (await save(app, suffix, Object.fromEntries(given))) ?? "";
    if (!problem.textContent) dialog.close();
  }
  async function copy(language) {
    const [{ text }, recipe] = await app.ask({ type: "code", language });
    Object.assign(code, { textContent: text, hidden: false });
    if (recipe.length) download("mottle-recipe.toml", recipe);
    navigator.clipboard?.writeText(text).catch(() => (problem.textContent = "Select the text above to copy it."));
  }
  const button = (label, onclick, kind = "") => h(`button${kind}`, { onclick }, label);
  const dialog = h(
    "dialog",
    { "aria-label": "Export" },
    h("h2", {}, "Export"),
    h("div.options", {}, format.element, options.map(({ element }) => element)),
    code,
    problem,
    h(
      "div.row",
      {},
      button("Save file", submit, ".primary"),
      button("Copy as command", () => copy("command")),
      button("Copy as Python", () => copy("python")),
      button("Close", () => dialog.close()),
    ),
  );
  dialog.addEventListener("close", () => (code.hidden = true));
  return dialog;
}
