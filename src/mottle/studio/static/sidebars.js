// The presets on the left and the controls on the right, built for one system.
import { control } from "./controls.js";
import { h, labelFor, pictureUrl } from "./dom.js";
import { pickFile } from "./files.js";
import PANELS from "./panels.js";

/** @typedef {{ elements: Element[], show(scene: Scene): void, close?(): void }} Sidebar */

/** @type {Record<string, string>} */
const thumbnailUrls = {};

/** @type {(app: App) => Sidebar} */
export function presetList(app) {
  const system = app.system;
  const presets = Object.entries(system.presets).map(([name, title]) => {
    const picture = h("img", { alt: "" });
    const onclick = () => app.start({ type: "preset", name });
    return { name, picture, button: h("button.preset", { title, onclick }, picture, labelFor(name)) };
  });
  (async () => {
    // One at a time, so that frames get a turn in between.
    for (const { name, picture } of presets) {
      const key = `${system.name}/${name}`;
      if (app.system !== system) return;
      thumbnailUrls[key] ??= pictureUrl((await app.ask({ type: "thumbnail", system: system.name, preset: name }))[1]);
      picture.src = thumbnailUrls[key];
    }
  })();
  return {
    elements: presets.map(({ button }) => button),
    show(scene) {
      for (const { name, button } of presets) button.ariaPressed = String(name === scene.preset);
    },
  };
}

/** @type {(app: App, palettes: Catalogue["palettes"]) => Sidebar} */
export function inspector(app, palettes) {
  const system = app.system;
  const controlFor = (/** @type {Declaration} */ declared) => control(declared, (value) => app.change({ [declared.name]: value }));
  const panels = system.panels.filter((name) => name in PANELS).map((name) => PANELS[name](app));
  const entries = h("select", { "aria-label": "Entry" });
  entries.onchange = () => app.send({ type: "entry", name: entries.value });
  const parameters = system.controls.map(controlFor);
  const inputs = Object.entries(system.inputs).map(([name, { names, about, picture }]) => {
    const howToGivePicture = `${names.length ? "A name, or text" : "Text"}:WORD. Or drop a picture on the canvas.`;
    const one = controlFor({ name, suggestions: names, about: picture ? howToGivePicture : about });
    one.input.setAttribute("placeholder", "none");
    if (picture) one.help.append(" ", h("button.link", { onclick: () => pickFile(app, name) }, `Choose ${name}…`));
    return one;
  });
  const options = [
    { name: "palette", about: "A name, or colours separated by commas." },
    { name: "size", about: "The saved picture, in pixels.", suggestions: ["512", "1024", "1920x1080", "2048"] },
    { name: "zoom", about: "Pixels per cell." },
    { name: "seed", about: "Fixes every random choice." },
  ].map(controlFor);
  const swatches = Object.entries(palettes).map(([name, stops]) => {
    const swatch = h("button.swatch", { title: name, "aria-label": `Palette ${name}`, onclick: () => app.change({ palette: name }) });
    swatch.style.background = `linear-gradient(135deg, ${stops})`;
    return swatch;
  });
  const equation = h("pre.equation", {}, system.equation.join("\n").replace(/ {3,}/g, "\n"));
  return {
    elements: [
      h("section", {}, h("h2", {}, "Rule"), equation, entries, [...panels, ...parameters].map((one) => one.element)),
      h("section", {}, h("h2", {}, "Picture"), h("div.swatches", {}, swatches), [...options, ...inputs].map((one) => one.element)),
    ],
    close() {
      for (const panel of panels) panel.close?.();
    },
    show(scene) {
      entries.hidden = !scene.entries.length;
      if (entries.textContent !== scene.entries.join("")) entries.replaceChildren(...scene.entries.map((name) => h("option", {}, name)));
      /** @type {Values} */
      const values = { ...scene, size: scene.size.join("x"), ...scene.parameters, ...scene.inputs };
      for (const panel of panels) panel.show(scene);
      for (const one of [...parameters, ...inputs, ...options]) one.show(values[one.name]);
    },
  };
}
