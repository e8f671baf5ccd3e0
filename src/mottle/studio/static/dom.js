// Build elements. Children are nodes or plain text, never markup.

const SVG_TAGS = new Set(["svg", "path", "circle", "g", "polygon", "line"]);

export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const name of classes) element.classList.add(name);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const words = (name) => name[0].toUpperCase() + name.slice(1).replace(/[_-]/g, " ");

export const pictureUrl = (bytes) => URL.createObjectURL(new Blob([bytes], { type: "image/png" }));

export function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Where a pointer is in an element, from 0 to 1 each way.
export function share(event, element) {
  const box = element.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
}

// Call `move` from a press until its release, for mouse, pen and touch alike.
export function onDrag(element, move) {
  element.addEventListener("pointerdown", (press) => {
    press.stopPropagation();
    element.setPointerCapture(press.pointerId);
    move(press, true);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) move(event, false);
  });
}

// Call `move` with a direction for each arrow key, y up.
export function onArrows(element, move) {
  const ways = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
  element.addEventListener("keydown", (event) => {
    if (!ways[event.key]) return;
    event.preventDefault();
    move(...ways[event.key]);
  });
}
