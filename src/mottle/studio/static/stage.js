// The canvas: shows frames, and turns the pointer into brush strokes.
import { h, onArrows, onDrag, share } from "./dom.js";

export function createStage(onStroke) {
  const canvas = h("canvas", { tabindex: 0, role: "img" });
  const overlay = h("div.overlay");
  const cursor = h("div.cursor", { hidden: true });
  const frame = h("div.frame", {}, canvas, overlay, cursor);
  const cells = document.createElement("canvas");
  const stage = { element: h("div.stage", {}, frame), overlay, canvas, tiles: 1, brush: 0.02, erasing: false };
  let colours, system, view, shape, levels, last, erase, spot = [0.5, 0.5];

  stage.setScene = (scene, described) => {
    [colours, system] = [scene.colours, described];
    const [width, height] = scene.still?.size ?? scene.size;
    frame.style.setProperty("--aspect", width / height);
    canvas.classList.toggle("cells", system.look === "cells");
    canvas.classList.toggle("paintable", system.paintable);
    const how = system.paintable ? " Arrow keys move the brush and Enter paints." : "";
    canvas.setAttribute("aria-label", `The ${system.name} pattern.${how}`);
  };

  stage.setFrame = (header, bytes) => {
    [view, shape, levels] = [header.view, header.shape, bytes];
    const [height, width] = shape;
    const count = width * height;
    const image = new ImageData(width, height);
    const data = image.data;
    const tinted = bytes.length > count;
    for (let at = 0; at < count; at++) {
      const place = 3 * bytes[tinted ? count + at : at];
      const opacity = tinted ? bytes[at] / 255 : 1;
      for (let c = 0; c < 3; c++) data[4 * at + c] = colours[c] + opacity * (colours[place + c] - colours[c]);
      data[4 * at + 3] = 255;
    }
    Object.assign(cells, { width, height }).getContext("2d").putImageData(image, 0, 0);
    const tiles = stage.tiles;
    const pen = Object.assign(canvas, { width: width * tiles, height: height * tiles }).getContext("2d");
    pen.fillStyle = pen.createPattern(cells, "repeat");
    pen.fillRect(0, 0, canvas.width, canvas.height);
  };

  const radius = () => Math.max(0.5, Math.min(256, stage.brush * view[3]));

  function hover(place) {
    spot = place;
    cursor.hidden = !(view && system.paintable);
    if (cursor.hidden) return;
    const width = `${(200 * radius()) / view[3] / stage.tiles}%`;
    Object.assign(cursor.style, { left: `${100 * place[0]}%`, top: `${100 * place[1]}%`, width });
  }

  function paint(event, first) {
    if (!view || !system.paintable) return;
    const [x, y] = spot.map((part) => Math.max(0, Math.min(0.9999, part) * stage.tiles) % 1);
    const point = [view[1] + x * view[3], view[0] + y * view[2]].map(Math.floor);
    if (first) {
      const live = levels[Math.floor(y * shape[0]) * shape[1] + Math.floor(x * shape[1])] === 255;
      const toggling = system.name === "life" && live;
      erase = stage.erasing || event.shiftKey || event.button === 2 || toggling;
    }
    const jumped = first || (stage.tiles > 1 && Math.hypot(point[0] - last[0], point[1] - last[1]) > view[3] / 3);
    onStroke({ points: jumped ? [point] : [last, point], radius: radius(), erase });
    last = point;
  }

  canvas.addEventListener("pointermove", (event) => hover(share(event, canvas)));
  onDrag(canvas, (event, first) => {
    hover(share(event, canvas));
    paint(event, first);
  });
  onArrows(canvas, (right, up) => hover([spot[0] + right / 50, spot[1] - up / 50].map((part) => (part + 1) % 1)));
  canvas.addEventListener("keydown", (event) => event.key === "Enter" && paint(event, true));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  for (const name of ["pointerleave", "blur"]) canvas.addEventListener(name, () => (cursor.hidden = true));
  return stage;
}
