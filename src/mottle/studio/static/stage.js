// The canvas: shows frames, and turns the pointer into brush strokes.
import { blankCanvas, h, onArrows, onDrag, positionIn } from "./dom.js";

/** @type {(onStroke: (stroke: Stroke) => void) => Stage} */
export function createStage(onStroke) {
  const canvas = h("canvas", { tabindex: 0, role: "img" });
  const overlay = h("div.overlay");
  const cursor = h("div.cursor", { hidden: true });
  const border = h("div.frame", {}, canvas, overlay, cursor);
  const tile = h("canvas");
  /** @type {number[]} */ let colours;
  /** @type {Frame & { bytes: Bytes }} */ let shown;
  let paintable = false, erase = false, lastPoint = [0, 0], brushAt = [0.5, 0.5];

  /** @type {Stage["setScene"]} */
  function setScene(scene, system) {
    [colours, paintable] = [scene.colours, system.paintable];
    const [width, height] = scene.still?.size ?? scene.size;
    border.style.setProperty("--aspect", String(width / height));
    canvas.classList.toggle("cells", system.look === "cells");
    canvas.classList.toggle("paintable", paintable);
    canvas.ariaLabel = `The ${system.name} pattern.${paintable ? " Arrow keys move the brush and Enter paints." : ""}`;
  }

  /** @type {Stage["setFrame"]} */
  function setFrame(frame, bytes) {
    shown = { ...frame, bytes };
    const [height, width] = frame.shape;
    const count = width * height;
    const image = new ImageData(width, height);
    const data = image.data;
    const tinted = bytes.length > count; // Then a cell's tint picks its colour, and its level is its opacity.
    for (let cell = 0; cell < count; cell++) {
      const colour = 3 * bytes[tinted ? count + cell : cell];
      const opacity = tinted ? bytes[cell] / 255 : 1;
      for (let c = 0; c < 3; c++) data[4 * cell + c] = colours[c] + opacity * (colours[colour + c] - colours[c]);
      data[4 * cell + 3] = 255;
    }
    blankCanvas(tile, width, height).putImageData(image, 0, 0);
    const pen = blankCanvas(canvas, width * stage.tiles, height * stage.tiles);
    pen.fillStyle = pen.createPattern(tile, "repeat") ?? "";
    pen.fillRect(0, 0, canvas.width, canvas.height);
  }

  const radiusInCells = () => Math.max(0.5, Math.min(256, stage.brush * shown.extent[3]));

  /** @param {number[]} position */
  function moveBrush(position) {
    brushAt = position;
    cursor.hidden = !(shown && paintable);
    if (cursor.hidden) return;
    const width = `${(200 * radiusInCells()) / shown.extent[3] / stage.tiles}%`;
    Object.assign(cursor.style, { left: `${100 * position[0]}%`, top: `${100 * position[1]}%`, width });
  }

  /** @type {(event: { shiftKey: boolean, button?: number }, isPress: boolean) => void} */
  function paint(event, isPress) {
    if (!shown || !paintable) return;
    const [[top, left, height, width], [rows, columns]] = [shown.extent, shown.shape];
    const [x, y] = brushAt.map((part) => Math.max(0, Math.min(0.9999, part) * stage.tiles) % 1);
    const point = [left + x * width, top + y * height].map(Math.floor);
    if (isPress) {
      const isFull = shown.bytes[Math.floor(y * rows) * columns + Math.floor(x * columns)] === 255;
      erase = stage.erasing || event.shiftKey || event.button === 2 || (stage.togglesCells && isFull);
    }
    // A line that crosses into the next tile begins again, or it would cut back across the picture.
    const changedTile = stage.tiles > 1 && Math.hypot(point[0] - lastPoint[0], point[1] - lastPoint[1]) > width / 3;
    onStroke({ points: isPress || changedTile ? [point] : [lastPoint, point], radius: radiusInCells(), erase });
    lastPoint = point;
  }

  canvas.addEventListener("pointermove", (event) => moveBrush(positionIn(canvas, event)));
  onDrag(canvas, (event, isPress) => {
    moveBrush(positionIn(canvas, event));
    paint(event, isPress);
  });
  onArrows(canvas, (right, up) => moveBrush([brushAt[0] + right / 50, brushAt[1] - up / 50].map((part) => (part + 1) % 1)));
  canvas.addEventListener("keydown", (event) => event.key === "Enter" && paint(event, true));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  for (const name of ["pointerleave", "blur"]) canvas.addEventListener(name, () => (cursor.hidden = true));
  const element = h("div.stage", {}, border);
  const stage = { element, overlay, setScene, setFrame, tiles: 1, brush: 0, erasing: false, togglesCells: false };
  return stage;
}
