// The studio in a tab of its own, talking over a WebSocket.
import { mount } from "./app.js";

const address = new URL("socket", location.href.replace(/^http/, "ws"));
address.searchParams.set("session", sessionStorage.getItem("mottle") ?? "");
const socket = new WebSocket(address);
socket.binaryType = "arraybuffer";

let studio;
const waiting = [
  ([header]) => {
    sessionStorage.setItem("mottle", header.session);
    studio = mount(document.body, ask, document);
  },
];

function ask(message, bytes = new Uint8Array()) {
  const line = new TextEncoder().encode(`${JSON.stringify(message)}\n`);
  const data = new Uint8Array(line.length + bytes.length);
  data.set(line);
  data.set(bytes, line.length);
  if (socket.readyState === WebSocket.OPEN) socket.send(data);
  return new Promise((resolve) => waiting.push(resolve));
}

socket.onmessage = ({ data }) => {
  const bytes = new Uint8Array(data);
  const end = bytes.indexOf(10);
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  waiting.shift()([header, bytes.subarray(end + 1)]);
};

socket.onclose = ({ reason }) => {
  const text = reason || "The connection is lost. Reload, or start `mottle studio` again.";
  if (studio) studio.tell(text, Infinity);
  else document.body.textContent = text;
};
