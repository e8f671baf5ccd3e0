// The coupling as a curve, and what it will grow.
import { h } from "../../studio/static/dom.js";

const OUTCOMES = {
  settled: "These values grow a labyrinth.",
  growing: "These values grow a labyrinth, slowly.",
  spot: "These values stall at a spot. Lower the inhibition.",
  died: "These values die out. Lower the inhibition.",
  flooded: "These values flood the field. Raise the inhibition.",
};
const [WIDTH, HEIGHT, AXIS, MARGIN] = [80, 40, 27, 2];

/** @type {Panel<{ coupling: number[], outcome: keyof typeof OUTCOMES }>} */
export default function panel() {
  const curve = h("path.curve");
  const axis = h("line.axis", { x2: WIDTH, y1: AXIS, y2: AXIS });
  const plot = h("svg.coupling", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "The coupling w(r)" }, axis, curve);
  const verdict = h("p.outcome", { role: "status" });
  return {
    element: h("div", {}, plot, verdict),
    show({ coupling, outcome }) {
      const scale = Math.max(Math.max(...coupling) / (AXIS - MARGIN), -Math.min(...coupling) / (HEIGHT - AXIS - MARGIN), 1e-9);
      curve.setAttribute("d", `M${coupling.map((w, x) => `${x} ${AXIS - w / scale}`).join("L")}`);
      [verdict.textContent, verdict.dataset.outcome] = [OUTCOMES[outcome], outcome];
    },
  };
}
