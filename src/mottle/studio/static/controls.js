// A labelled control for a declared parameter, with its help and a place for refusals.
import { h, words } from "./dom.js";

let made = 0;

function format(value) {
  if (typeof value === "number") return String(Number(value.toPrecision(6)));
  return Array.isArray(value) ? value.map(format).join(", ") : (value ?? "");
}

// `change` gets the new value, and may resolve to the reason for refusing it.
export function control({ name, label, about, slider, choices = [], suggestions, kind }, change) {
  const id = `mottle-${name}-${made++}`;
  const problem = h("p.problem", { role: "alert" });
  const send = async (value) => (problem.textContent = (await change(value)) ?? "");
  const common = { id, name, "aria-describedby": `${id}-about` };
  let input, range;
  if (kind === "switch") {
    input = h("input", { ...common, type: "checkbox", onchange: () => send(input.checked) });
  } else if (choices.length) {
    const options = choices.map((choice) => h("option", {}, String(choice)));
    input = h("select", { ...common, onchange: () => send(input.value) }, options);
  } else {
    const onchange = () => send(input.value.trim() || null);
    const list = suggestions && `${id}-list`;
    input = h("input", { ...common, placeholder: "auto", autocomplete: "off", list, onchange });
  }
  if (slider) {
    const [min, max] = slider;
    const step = kind === "whole" ? 1 : 10 ** Math.floor(Math.log10((max - min) / 200));
    const oninput = () => send(Number((input.value = range.value)));
    range = h("input", { type: "range", min, max, step, "aria-label": `${name} slider`, oninput });
  }
  const element = h(
    "div.control",
    {},
    h("label", { for: id }, label ?? (name.length > 2 ? words(name) : name)),
    input,
    suggestions && h("datalist", { id: `${id}-list` }, suggestions.map((one) => h("option", {}, one))),
    range,
    h("p.about", { id: `${id}-about` }, about),
    problem,
  );
  function show(value) {
    if (element.contains(document.activeElement)) return; // Never fight the user's typing.
    problem.textContent = "";
    if (kind === "switch") input.checked = value;
    else input.value = format(value);
    if (range && value != null) range.value = value;
  }
  return { name, element, show };
}
