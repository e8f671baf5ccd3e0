// What each system has besides its controls. A panel gives its element, and shows a scene.
import { h, onArrows, onDrag, pictureUrl, share } from "./dom.js";

export function grayScott(app) {
  const picture = h("img", { alt: "", draggable: "false" });
  const marker = h("div.marker");
  const label = "The feed and kill plane. Click, or use the arrow keys, to move there.";
  const plane = h("div.plane", { tabindex: 0, role: "application", "aria-label": label }, picture, marker);
  const problem = h("p.problem", { role: "alert" });
  let ranges, now;
  const part = (name) => (now[name] - ranges[name][0]) / (ranges[name][1] - ranges[name][0]);
  const value = (name, at) =>
    Number((ranges[name][0] + Math.max(0, Math.min(1, at)) * (ranges[name][1] - ranges[name][0])).toFixed(4));
  async function move(right, up) {
    problem.textContent = (await app.change({ kill: value("kill", right), feed: value("feed", up) })) ?? "";
  }
  function show(scene) {
    now = scene.parameters;
    if (ranges) Object.assign(marker.style, { left: `${100 * part("kill")}%`, top: `${100 - 100 * part("feed")}%` });
  }
  onDrag(plane, (event) => ranges && move(share(event, plane)[0], 1 - share(event, plane)[1]));
  onArrows(plane, (right, up) => ranges && move(part("kill") + right / 100, part("feed") + up / 100));
  app.ask({ type: "plane" }).then(([header, bytes]) => {
    [ranges, picture.src] = [header.ranges, pictureUrl(bytes)];
    show({ parameters: now });
  });
  const about = h("p.about", {}, "Kill runs right and feed up. Click to go there.");
  return { element: h("div", {}, plane, about, problem), show };
}

const OUTCOMES = {
  settled: "These values grow a maze.",
  growing: "These values grow a maze, slowly.",
  spot: "These values stall at a spot. Lower the inhibition.",
  died: "These values die out. Lower the inhibition.",
  flooded: "These values flood the field. Raise the inhibition.",
};

export function amari(app) {
  const curve = h("path.curve");
  const axis = h("line.axis", { x2: 80, y1: 27, y2: 27 });
  const plot = h("svg.plot", { viewBox: "0 0 80 40", role: "img", "aria-label": "The coupling w(r)" }, axis, curve);
  const outcome = h("p.outcome", { role: "status" });
  const picture = h("img.puzzle", { alt: "The maze" });
  const levels = ["easy", "medium", "hard"].map((name) => h("option", { selected: name === "medium" }, name));
  const level = h("select", { "aria-label": "Difficulty" }, levels);
  const solved = h("input", { type: "checkbox", onchange: () => fetchPuzzle() });
  const facts = h("p.about");
  const back = h("button", { onclick: () => app.send({ type: "field" }) }, "Back to the field");
  const extras = h("div", {}, facts, h("div.row", {}, h("label.row", {}, solved, "Show solution"), back));
  let seed;

  async function fetchPuzzle(difficulty) {
    const [header, bytes] = await app.busy(app.ask({ type: "puzzle", difficulty, solved: solved.checked }));
    if (header.error) return app.tell(header.error);
    URL.revokeObjectURL(picture.src);
    [picture.src, seed] = [pictureUrl(bytes), header.scene.puzzle.seed];
    app.show(header.scene);
  }
  function show({ coupling, outcome: word, puzzle }) {
    const scale = Math.max(Math.max(...coupling) / 25, -Math.min(...coupling) / 11, 1e-9);
    curve.setAttribute("d", `M${coupling.map((w, x) => `${x} ${27 - w / scale}`).join("L")}`);
    [outcome.textContent, outcome.dataset.outcome, extras.hidden] = [OUTCOMES[word], word, !puzzle];
    app.stage.overlay.replaceChildren(...(puzzle ? [picture] : []));
    if (!puzzle) return;
    facts.textContent = `Verified: ${puzzle.junctions} junctions, ${puzzle.loops} loops, and a solution ${puzzle.solution_ratio.toFixed(1)} diagonals long.`;
    if (puzzle.seed !== seed) fetchPuzzle();
  }
  const make = h("button.primary", { onclick: () => fetchPuzzle(level.value) }, "Make puzzle");
  return { element: h("div", {}, plot, outcome, h("div.row", {}, make, level), extras), show };
}

export function elementary(app) {
  let rule;
  const cell = (live) => h(live ? "span.cell.live" : "span.cell");
  const cases = [7, 6, 5, 4, 3, 2, 1, 0].map((bits) => {
    const label = `Case ${bits.toString(2).padStart(3, "0")}`;
    const onclick = () => app.change({ rule: (rule ^= 1 << bits) });
    return [bits, h("button.case", { "aria-label": label, onclick }, [4, 2, 1].map((bit) => cell(bits & bit)), h("span.cell.next"))];
  });
  function show(scene) {
    rule = scene.parameters.rule;
    for (const [bits, button] of cases) button.setAttribute("aria-pressed", Boolean((rule >> bits) & 1));
  }
  const about = h("p.about", {}, "Three cells decide the one below. Click a case to flip it.");
  return { element: h("div", {}, h("div.cases", {}, cases.map(([, button]) => button)), about), show };
}
