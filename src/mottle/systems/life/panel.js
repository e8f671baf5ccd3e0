// Makes a click flip a cell.
import { h } from "../../studio/static/dom.js";

/** @type {Panel} */
export default function panel(app) {
  app.stage.togglesCells = true;
  return { element: h("p.about", {}, "Click a cell to flip it, or drag to draw."), show() {} };
}
