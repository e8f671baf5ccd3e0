// The rule's eight cases, to flip.
import { h } from "../../studio/static/dom.js";

export default function panel(app) {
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
