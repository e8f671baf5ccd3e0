// The rule's eight cases, to flip. Case n is a row of three cells, and bit n of the rule is the cell below them.
import { h } from "../../studio/static/dom.js";

/** @type {Panel<{ parameters: { rule: number } }>} */
export default function panel(app) {
  let rule = 0;
  const cases = [0, 1, 2, 3, 4, 5, 6, 7].map((n) => {
    const row = [4, 2, 1].map((bit) => h(n & bit ? "span.cell.live" : "span.cell"));
    const onclick = () => {
      rule ^= 1 << n;
      app.change({ rule });
    };
    return h("button.case", { "aria-label": `Case ${n.toString(2).padStart(3, "0")}`, onclick }, row, h("span.cell.next"));
  });
  const about = h("p.about", {}, "Three cells decide the one below. Click a case to flip it.");
  return {
    element: h("div", {}, h("div.cases", {}, [...cases].reverse()), about),
    show(scene) {
      rule = scene.parameters.rule;
      for (const [n, button] of cases.entries()) button.ariaPressed = String(Boolean((rule >> n) & 1));
    },
  };
}
