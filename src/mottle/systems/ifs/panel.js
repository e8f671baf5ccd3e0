// The IFS panel: outlines to drag, and the chaos game one jump at a time.
import { h, onArrows, onDrag, share } from "../../studio/static/dom.js";

export default function panel(app) {
  const outlines = h("svg.outlines", { preserveAspectRatio: "none" });
  const lesson = h("canvas.lesson", { hidden: true });
  const problem = h("p.problem", { role: "alert" });
  const told = h("p.about", { hidden: true });
  const visible = h("input", { type: "checkbox", checked: true, onchange: () => show(scene) });
  const teach = h("button", { "aria-pressed": false, onclick: () => setLesson(lesson.hidden) }, "Watch it jump");
  let scene, box, maps, timer, dragging = false, shapes = [];

  const toPixel = ([x, y]) => [scene.camera[0][0] * x + scene.camera[0][3], scene.camera[1][1] * y + scene.camera[1][3]];
  const toPlane = ([x, y]) => [(x - scene.camera[0][3]) / scene.camera[0][0], (y - scene.camera[1][3]) / scene.camera[1][1]];
  const apply = ([a, b, c, d, e, f], [x, y]) => [a * x + b * y + e, c * x + d * y + f];
  const cornersOf = (map) => [[box[0], box[1]], [box[2], box[1]], [box[0], box[3]]].map((at) => apply(map, at));

  function colourOf(number) {
    const place = Math.round(255 * (0.4 + (0.6 * number) / Math.max(1, scene.maps.length - 1)));
    return `rgb(${scene.colours.slice(3 * place, 3 * place + 3)})`;
  }

  // Shift some of a map's three corners, and solve for the map that puts the box there.
  async function move(number, which, [dx, dy]) {
    const [o, u, v] = cornersOf(maps[number]).map(([x, y], at) => (which.includes(at) ? [x + dx, y + dy] : [x, y]));
    const [wide, tall] = [box[2] - box[0], box[3] - box[1]];
    const [a, b, c, d] = [(u[0] - o[0]) / wide, (v[0] - o[0]) / tall, (u[1] - o[1]) / wide, (v[1] - o[1]) / tall];
    const row = [a, b, c, d, o[0] - a * box[0] - b * box[1], o[1] - c * box[0] - d * box[1]];
    maps[number] = [...row.map((value) => Number(value.toFixed(6))), ...maps[number].slice(6)];
    place();
    // Hold the view still, or it would slide away under the pointer.
    const window = scene.parameters.window ?? [...toPlane([0, scene.size[1]]), ...toPlane([scene.size[0], 0])];
    problem.textContent = (await app.change({ maps, window })) ?? "";
  }

  function handle(element, number, which) {
    let last;
    onDrag(element, (event, first) => {
      const at = toPlane(share(event, outlines).map((part, axis) => part * scene.size[axis]));
      if (!first) move(number, which, [at[0] - last[0], at[1] - last[1]]);
      [last, dragging] = [at, true];
    });
    element.addEventListener("lostpointercapture", () => (dragging = false));
    onArrows(element, (right, up) => move(number, which, [right, up].map((way) => (4 * way) / scene.camera[0][0])));
    return element;
  }

  function place() {
    shapes.forEach(({ group, body, grips }, number) => {
      const [o, u, v] = cornersOf(maps[number]).map(toPixel);
      body.setAttribute("points", [o, u, [u[0] + v[0] - o[0], u[1] + v[1] - o[1]], v].join(" "));
      [u, v].forEach(([x, y], at) => Object.entries({ cx: x, cy: y, r: scene.size[0] / 85 }).forEach((pair) => grips[at].setAttribute(...pair)));
      group.setAttribute("color", colourOf(number));
    });
  }

  function show(next) {
    scene = next;
    const flat = scene.maps[0].length < 12;
    const editable = flat && scene.parameters.method !== "game" && visible.checked;
    teach.disabled = !flat;
    if (!box || !scene.parameters.window) {
      const [left, bottom, right, top] = scene.bounds;
      const least = Math.max(right - left, top - bottom, 1e-6) / 4;
      box = [left, bottom, Math.max(right, left + least), Math.max(top, bottom + least)];
    }
    if (!dragging) maps = scene.maps;
    if (shapes.length !== (editable ? maps.length : 0)) {
      shapes = (editable ? maps : []).map((_, number) => {
        const named = (part) => ({ tabindex: 0, role: "button", "aria-label": `Map ${number + 1}${part}` });
        const body = handle(h("polygon", named("")), number, [0, 1, 2]);
        const grips = [1, 2].map((corner) => handle(h("circle", named(`, corner ${corner}`)), number, [corner]));
        return { group: h("g", {}, body, grips), body, grips };
      });
      outlines.replaceChildren(...shapes.map(({ group }) => group));
    }
    outlines.setAttribute("viewBox", `0 0 ${scene.size.join(" ")}`);
    place();
    if (!lesson.hidden) setLesson(flat);
  }

  async function setLesson(on) {
    lesson.hidden = told.hidden = !on;
    teach.setAttribute("aria-pressed", on);
    const [{ jumps }] = on ? await app.ask({ type: "question", name: "jumps" }) : [{}];
    clearInterval(timer);
    if (!on) return;
    const pen = Object.assign(lesson, { width: 2 * scene.size[0], height: 2 * scene.size[1] }).getContext("2d");
    const at = (number) => toPixel(jumps[number]).map((part) => 2 * part);
    const unit = scene.size[0] / 320;
    const dot = ([x, y], radius, colour) => {
      pen.fillStyle = colour;
      pen.beginPath();
      pen.arc(x, y, radius * unit, 0, 7);
      pen.fill();
    };
    let time = 0;
    timer = setInterval(() => {
      if (app.player.playing) time = Math.min(jumps.length - 1.001, time + 3 ** app.player.speed / 20);
      const done = Math.floor(time);
      pen.fillStyle = `rgb(${scene.colours.slice(0, 3)})`;
      pen.fillRect(0, 0, lesson.width, lesson.height);
      for (let number = 0; number <= done; number++) dot(at(number), 2, colourOf(jumps[number][2]));
      const [from, to, colour] = [at(done), at(done + 1), colourOf(jumps[done + 1][2])];
      const head = from.map((part, axis) => part + (to[axis] - part) * Math.min(1, 1.6 * (time - done)));
      Object.assign(pen, { strokeStyle: colour, lineWidth: unit });
      pen.stroke(new Path2D(`M${from}L${head}`));
      dot(head, 6, colour);
      told.textContent = `Jump ${done + 1} takes map ${jumps[done + 1][2] + 1}. Speed and pause apply.`;
    }, 1000 / 30);
  }

  app.stage.overlay.replaceChildren(lesson, outlines);
  const fit = h("button", { onclick: () => app.change({ window: null }) }, "Fit");
  const about = h("p.about", {}, "Drag an outline to move its map, or a dot to turn and stretch it.");
  const row = h("div.row", {}, teach, fit, h("label.row", {}, visible, "Outlines"));
  return { element: h("div", {}, row, about, told, problem), show, close: () => clearInterval(timer) };
}
