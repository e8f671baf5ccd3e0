// Makes a puzzle in the mask of the pattern that is running, and shows it over that.
import { h, pictureUrl } from "../../studio/static/dom.js";

export default function panel(app) {
  const picture = h("img.puzzle", { alt: "The maze" });
  const levels = ["easy", "medium", "hard"].map((name) => h("option", { selected: name === "medium" }, name));
  const level = h("select", { "aria-label": "Difficulty" }, levels);
  const solved = h("input", { type: "checkbox", onchange: () => fetchPuzzle() });
  const facts = h("p.about");
  const back = h("button", { onclick: () => app.send({ type: "leave_still" }) }, "Back to the field");
  const extras = h("div", {}, facts, h("div.row", {}, h("label.row", {}, solved, "Show solution"), back));
  let seed;

  async function fetchPuzzle(difficulty) {
    const fresh = difficulty ? { system: "maze", values: { difficulty, markers: true } } : {};
    const message = { type: "still", ...fresh, companion: solved.checked ? "solution" : null };
    const [header, bytes] = await app.busy(app.ask(message));
    if (header.error) return app.tell(header.error);
    URL.revokeObjectURL(picture.src);
    [picture.src, seed] = [pictureUrl(bytes), header.scene.still.seed];
    app.show(header.scene);
  }
  function show({ still: puzzle }) {
    extras.hidden = !puzzle;
    app.stage.overlay.replaceChildren(...(puzzle ? [picture] : []));
    if (!puzzle) return;
    facts.textContent = `Verified: ${puzzle.junctions} junctions, ${puzzle.loops} loops, and a solution ${puzzle.solution_ratio.toFixed(1)} diagonals long.`;
    if (puzzle.seed !== seed) fetchPuzzle();
  }
  const make = h("button.primary", { onclick: () => fetchPuzzle(level.value) }, "Make puzzle");
  return { element: h("div", {}, h("div.row", {}, make, level), extras), show };
}
