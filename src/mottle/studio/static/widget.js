// The studio in a notebook, talking over the widget's channel.
import { mount } from "./app.js";

function render({ model, el }) {
  const waiting = new Map();
  const view = Math.random();
  let count = 0;
  model.on("msg:custom", ({ id, header }, [data]) => {
    const bytes = data ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : [];
    waiting.get(id)?.([header, bytes]);
    waiting.delete(id);
  });
  function ask(message, bytes) {
    const id = `${view}/${count++}`;
    model.send({ id, message }, undefined, bytes ? [bytes.buffer] : []);
    return new Promise((resolve) => waiting.set(id, resolve));
  }
  el.classList.add("mottle-widget");
  el.dataset.lmSuppressShortcuts = "true"; // Keeps Jupyter's own keys from firing.
  return mount(el, ask, el).close;
}

export default { render };
