// The review queue and the qualification: the labelling screen's picker, on pages that the server draws.
// Forms and keyed links inside [data-keys] replace the page's main part without a reload.
import { element } from "./labelling/dom.js";
import { bindKeys } from "./labelling/keys.js";
import { Picker } from "./labelling/picker.js";

const read = () => JSON.parse(document.querySelector("#choices").textContent);
let busy = false;

const picker = new Picker(element("div"), {
  ...read(),
  onAnswer(ids) {
    const form = picker.root.closest("main form");
    if (!form?.isConnected) return;
    const body = new FormData(form);
    for (const id of ids) body.append("label", id);
    load(form.action, { method: "POST", body });
  },
});

function show() {
  const choices = read();
  document.querySelector("[data-picker]")?.replaceWith(picker.root);
  picker.setLabels(choices.labels);
  picker.reset(choices);
  document.querySelector("main [autofocus]")?.focus();
}

async function load(url, options) {
  // A key pressed meanwhile would land on an item that nobody has seen yet.
  if (busy) return;
  busy = true;
  try {
    const response = await fetch(url, options);
    const main = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
    if (!main?.querySelector("[data-keys]")) {
      if (response.ok) return location.assign(response.url);
      return complain(main?.querySelector("p")?.textContent ?? "The server could not do that. Try again.");
    }
    document.querySelector("main").replaceChildren(...main.childNodes);
    window.htmx?.process(document.querySelector("main"));
    history.replaceState(null, "", response.url);
    show();
  } catch {
    complain("The server did not answer. Check your connection and try again.");
  } finally {
    busy = false;
  }
}

function complain(text) {
  document.querySelector("[data-keys] > [role=alert]")?.remove();
  document.querySelector("[data-keys]").prepend(element("p", { className: "notice bad", role: "alert" }, text));
}

document.addEventListener("submit", (event) => {
  if (!event.target.closest("[data-keys]")) return;
  event.preventDefault();
  // Enter in the picker's search field is the picker's business.
  if (event.submitter) load(event.target.action, { method: "POST", body: new FormData(event.target) });
});

document.addEventListener("click", (event) => {
  // A box that kept the focus would swallow the next key.
  if (event.target.matches("input[data-command]") && event.detail) event.target.blur();
  const link = event.target.closest("a[data-command]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  load(link.href);
});

// With many labels, letters search them.
const keys = { "*": "gold", "+": "example", ArrowRight: "skip", Backspace: "undo", "Control+z": "undo" };
if (!picker.many) Object.assign(keys, { g: "gold", e: "example", s: "skip", u: "undo" });
const command = (name) => () => busy || document.querySelector(`[data-command=${name}]`)?.click();
bindKeys(picker, Object.fromEntries(Object.entries(keys).map(([key, name]) => [key, command(name)])));
show();
