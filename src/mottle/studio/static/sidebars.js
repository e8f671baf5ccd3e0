// The presets on the left and the controls on the right, built for one system.
import { control } from "./controls.js";
import { h, pictureUrl, words } from "./dom.js";
import { pickFile } from "./files.js";
import PANELS from "./panels.js";

const thumbnails = new Map();

export function presetList(app) {
  const system = app.system;
  const buttons = Object.entries(system.presets).map(([name, title]) => {
    const picture = h("img", { alt: "" });
    const onclick = () => app.start({ type: "preset", name });
    return { name, picture, button: h("button.preset", { title, onclick }, picture, words(name)) };
  });
  (async () => {
    // One at a time, so that frames get a turn in between.
    for (const { name, picture } of buttons) {
      const key = `${system.name}/${name}`;
      if (app.system !== system) return;
      if (!thumbnails.has(key)) {
        const [, bytes] = await app.ask({ type: "thumbnail", system: system.name, preset: name });
        thumbnails.set(key, pictureUrl(bytes));
      }
      picture.src = thumbnails.get(key);
    }
  })();
  return {
    elements: buttons.map(({ button }) => button),
    show: (scene) => buttons.forEach(({ name, button }) => button.setAttribute("aria-pressed", name === scene.preset)),
  };
}

export function inspector(app, palettes) {
  const system = app.system;
  const bound = (declared) => control(declared, (value) => app.change({ [declared.name]: value }));
  const panels = system.panels.filter((name) => name in PANELS).map((name) => PANELS[name](app));
  const entries = h("select", { "aria-label": "Entry", onchange: () => app.send({ type: "entry", name: entries.value }) });
  const parameters = system.controls.map(bound);
  const inputs = Object.entries(system.inputs).map(([name, { names, picture }]) => {
    const about = `${names.length ? "A name, or text" : "Text"}:WORD. Or drop a picture on the canvas.`;
    const one = bound({ name, suggestions: names, about: picture ? about : system.inputs[name].about });
    one.element.querySelector("input").placeholder = "none";
    if (picture) one.element.querySelector(".about").append(" ", h("button.link", { onclick: () => pickFile(app, name) }, `Choose ${name}…`));
    return one;
  });
  const shared = [
    { name: "palette", about: "A name, or colours separated by commas." },
    { name: "size", about: "The saved picture, in pixels.", suggestions: ["512", "1024", "1920x1080", "2048"] },
    { name: "zoom", about: "Pixels per cell." },
    { name: "seed", about: "Fixes every random choice." },
  ].map(bound);
  const swatches = Object.entries(palettes).map(([name, stops]) => {
    const swatch = h("button.swatch", { title: name, "aria-label": `Palette ${name}`, onclick: () => app.change({ palette: name }) });
    swatch.style.background = `linear-gradient(135deg, ${stops})`;
    return swatch;
  });
  const section = (title, ...parts) => h("section", {}, h("h2", {}, title), parts.flat().map((part) => part?.element ?? part));
  return {
    elements: [
      section("Rule", h("pre.equation", {}, system.equation.join("\n").replace(/ {3,}/g, "\n")), entries, panels, parameters),
      section("Picture", h("div.swatches", {}, swatches), shared, inputs),
    ],
    close: () => panels.forEach((panel) => panel.close?.()),
    show(scene) {
      entries.hidden = !scene.entries.length;
      if (entries.length !== scene.entries.length) entries.replaceChildren(...scene.entries.map((name) => h("option", {}, name)));
      panels.forEach((panel) => panel.show(scene));
      parameters.forEach((one) => one.show(scene.parameters[one.name]));
      inputs.forEach((one) => one.show(scene.inputs[one.name]));
      shared.forEach((one) => one.show(one.name === "size" ? scene.size.join("x") : scene[one.name]));
    },
  };
}
