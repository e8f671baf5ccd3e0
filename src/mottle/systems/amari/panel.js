// The coupling as a curve, and what it will grow.
import { h } from "../../studio/static/dom.js";

const OUTCOMES = {
  settled: "These values grow a labyrinth.",
  growing: "These values grow a labyrinth, slowly.",
  spot: "These values stall at a spot. Lower the inhibition.",
  died: "These values die out. Lower the inhibition.",
  flooded: "These values flood the field. Raise the inhibition.",
};

export default function panel() {
  const curve = h("path.curve");
  const axis = h("line.axis", { x2: 80, y1: 27, y2: 27 });
  const plot = h("svg.plot", { viewBox: "0 0 80 40", role: "img", "aria-label": "The coupling w(r)" }, axis, curve);
  const outcome = h("p.outcome", { role: "status" });
  function show({ coupling, outcome: word }) {
    const scale = Math.max(Math.max(...coupling) / 25, -Math.min(...coupling) / 11, 1e-9);
    curve.setAttribute("d", `M${coupling.map((w, x) => `${x} ${27 - w / scale}`).join("L")}`);
    [outcome.textContent, outcome.dataset.outcome] = [OUTCOMES[word], word];
  }
  return { element: h("div", {}, plot, outcome), show };
}
