// The plane of feed and kill, to click in.
import { h, onArrows, onDrag, pictureUrl, share } from "../../studio/static/dom.js";

export default function panel(app) {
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
  app.ask({ type: "question", name: "plane" }).then(([header, bytes]) => {
    [ranges, picture.src] = [header.ranges, pictureUrl(bytes)];
    show({ parameters: now });
  });
  const about = h("p.about", {}, "Kill runs right and feed up. Click to go there.");
  return { element: h("div", {}, plane, about, problem), show };
}
