// The studio, given a way to ask the session: ask(message, bytes) resolves to [header, bytes].
import { h, words } from "./dom.js";
import { dropZones, exportDialog, pickFile, save } from "./files.js";
import { createPlayer, FASTEST } from "./player.js";
import { inspector, presetList } from "./sidebars.js";
import { createStage } from "./stage.js";

export function mount(parent, ask, keyboard) {
  const root = h("div.mottle");
  const [tabs, presets, controls] = [h("nav", { "aria-label": "System" }), h("aside.presets", { "aria-label": "Presets" }), h("aside.inspector", { "aria-label": "Controls" })];
  const [toast, counter, notice] = [h("p.toast", { role: "status" }), h("output.counter", { "aria-live": "off" }), h("p.notice", { role: "status" })];
  let catalogue, dialog, parts = [], toastTimer, changes = null, changing = Promise.resolve(), strokes = [];

  const stage = createStage(async (stroke) => {
    if (strokes.push(stroke) > 1) return; // Moves made meanwhile go on as one line.
    while (strokes.length) {
      const joined = strokes.findIndex((one, at) => at > 127 || (at && one.points.length === 1));
      const count = joined < 0 ? strokes.length : joined;
      const points = [strokes[0].points[0], ...strokes.slice(0, count).map((one) => one.points.at(-1))];
      const reply = ask({ type: "stroke", ...strokes[0], points });
      player.refresh();
      const [{ error }] = await reply;
      if (error) app.tell(error);
      strokes.splice(0, count);
    }
  });
  const player = createPlayer(ask, (frame, bytes) => {
    stage.setFrame(frame, bytes);
    counter.value = `step ${frame.step.toLocaleString("en")}`;
    if (frame.notice != null) notice.textContent = frame.notice;
    if (frame.arrived) app.send({ type: "scene" });
    setPlaying(player.playing);
  });

  const app = {
    ask,
    stage,
    player,
    tell(text, seconds = 5) {
      toast.textContent = text;
      clearTimeout(toastTimer);
      if (seconds < Infinity) toastTimer = setTimeout(() => (toast.textContent = ""), 1000 * seconds);
    },
    busy(promise) {
      root.classList.add("busy");
      return promise.finally(() => root.classList.remove("busy"));
    },
    async send(message, bytes) {
      const [header] = await app.busy(ask(message, bytes));
      if (header.error) app.tell(header.error, 10);
      else app.show(header.scene);
      return !header.error;
    },
    async start(message) {
      if (await app.send(message)) setPlaying(true);
    },
    // Resolves to the reason if refused. A slider's moves merge while one is on its way.
    change(values) {
      if (!changes) {
        changing = changing.then(async () => {
          const message = { type: "change", values: changes };
          changes = null;
          const [header] = await ask(message);
          return header.error ?? app.show(header.scene);
        });
      }
      changes = { ...changes, ...values };
      return changing;
    },
    show(scene) {
      if (app.system?.name !== scene.system) {
        app.system = catalogue.systems.find(({ name }) => name === scene.system);
        parts.forEach((part) => part.close?.());
        stage.overlay.replaceChildren();
        parts = [presetList(app), inspector(app, catalogue.palettes)];
        [presets, controls].forEach((side, at) => side.replaceChildren(...parts[at].elements));
        for (const tab of tabs.children) tab.setAttribute("aria-pressed", tab.name === scene.system);
        brush.value = app.system.brush;
        stage.brush = Number(brush.value);
        brushes.hidden = !app.system.paintable;
        notice.textContent = "";
      }
      player.held = Boolean(scene.still);
      stage.setScene(scene, app.system);
      player.setScene(scene);
      parts.forEach((part) => part.show(scene));
    },
    close() {
      player.close();
      parts.forEach((part) => part.close?.());
    },
  };

  function setPlaying(playing) {
    player.playing = playing;
    const label = playing ? "Pause" : "Play";
    if (play.textContent !== label) play.textContent = label;
  }
  function toggle(label, act) {
    const onclick = () => {
      const on = button.ariaPressed !== "true";
      button.setAttribute("aria-pressed", on);
      act(on);
      player.refresh();
    };
    const button = h("button", { "aria-pressed": "false", onclick }, label);
    return button;
  }
  const button = (label, title, onclick) => h("button", { title, onclick }, label);
  const savePicture = async () => (await save(app, ".png").then((error) => error && app.tell(error)));
  const play = h("button.play", { title: "Space", onclick: () => setPlaying(!player.playing) }, "Pause");
  const speed = h("input", { type: "range", min: -4, max: FASTEST, value: 0, oninput: () => (player.speed = Number(speed.value)) });
  const brush = h("input", { type: "range", min: 0, max: 0.1, step: 0.002, oninput: () => (stage.brush = Number(brush.value)) });
  const brushes = h("div.row", {}, h("label.row", {}, "Brush", brush), toggle("Erase", (on) => (stage.erasing = on)));
  const transport = h(
    "div.transport",
    {},
    h(
      "div.row",
      {},
      play,
      button("Step", "One step", () => (setPlaying(false), player.step())),
      button("Restart", "From the beginning", () => app.send({ type: "restart" })),
      button("New seed", "From another beginning", () => app.send({ type: "restart", new_seed: true })),
      toggle("Tile", (on) => (stage.tiles = on ? 2 : 1)),
    ),
    h("label.row", {}, "Speed", speed),
    brushes,
    counter,
  );

  keyboard.addEventListener("keydown", (event) => {
    if (event.key === "Escape") return void (dialog?.open || setPlaying(false));
    const typing = event.target.matches?.("select, input:not([type=range], [type=checkbox]), dialog *");
    if (typing || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (event.key.toLowerCase() === "s") savePicture();
    if (event.key !== " " || event.target.matches?.("[type=checkbox]")) return;
    event.preventDefault(); // Space always pauses, even on a button. Enter presses buttons.
    setPlaying(!player.playing);
  });
  keyboard.addEventListener("keyup", (event) => event.key === " " && event.target.matches?.("button:not(dialog *)") && event.preventDefault());

  const actions = h(
    "div.row",
    {},
    button("Open…", "A recipe, an output or a pattern file", () => pickFile(app, "open")),
    button("Save PNG", "S", savePicture),
    h("button.primary", { onclick: () => dialog.showModal() }, "Export…"),
  );
  stage.element.append(dropZones(app, root), h("div.messages", {}, notice, toast));
  root.append(h("div.layout", {}, h("header", {}, h("h1", {}, "Mottle"), tabs, actions), presets, h("main", {}, stage.element, transport), controls));
  parent.append(root);

  player.held = true;
  app.busy(ask({ type: "hello" })).then(([hello]) => {
    catalogue = hello;
    for (const { name, title } of hello.systems) {
      tabs.append(h("button", { name, onclick: () => app.start({ type: "system", name }) }, title ?? words(name)));
    }
    root.append((dialog = exportDialog(app, hello)));
    app.show(hello.scene);
  });
  return app;
}
