// Says what is not saved yet, and why.
import { byId, element, plural, say } from "./dom.js";

// A vote that is merely on its way is not worth a flicker in the corner of the eye.
const SLOW_MS = 1000;
let timer;

function when(time) {
  const seconds = Math.max(1, Math.ceil((time - Date.now()) / 1000));
  if (seconds < 120) return `in ${plural(seconds, "second")}`;
  const weekday = seconds > 6 * 3600 ? "long" : undefined;
  return `at ${new Date(time).toLocaleString("en", { weekday, hour: "numeric", minute: "2-digit" })}`;
}

function explain({ trouble, outbox }) {
  const kept = outbox.size ? " Your votes are kept in this browser until then." : "";
  if (trouble.kind === "limited") return `Time for a short break: work resumes ${when(outbox.notBefore)}.${kept}`;
  if (trouble.kind === "signed-out") return `Your sign-in has expired. Saving resumes once you sign in.${kept}`;
  if (trouble.kind === "offline") return `No connection to the server. Saving resumes when it is back.${kept}`;
  return trouble.message;
}

export function showStatus(courier) {
  const { trouble, outbox } = courier;
  const { entries } = outbox;
  const late = entries.length > 0 && Boolean(trouble || Date.now() - entries[0].place >= SLOW_MS);
  const saving = byId("saving");
  say(saving, late ? `${plural(entries.length, "vote")} not saved yet` : entries.length ? "Saving" : "All saved");
  saving.classList.toggle("late", late);

  byId("trouble").hidden = !trouble;
  if (trouble) {
    say(byId("trouble-words"), explain(courier));
    byId("sign-in").hidden = trouble.kind !== "signed-out";
    byId("unsaved").hidden = !entries.length;
    const lines = entries.map(({ excerpt }) => element("li", { dir: "auto" }, excerpt));
    byId("unsaved-list").replaceChildren(...lines);
  }
  clearTimeout(timer);
  if (trouble?.kind === "limited" || (entries.length && !late)) timer = setTimeout(showStatus, SLOW_MS, courier);
}

export function showRefusal({ excerpt }, message) {
  const close = element("button", { className: "link", onclick: () => notice.remove() }, "Dismiss");
  const words = ["Your vote on “", element("bdi", {}, excerpt), `” was not taken. ${message} `];
  const notice = element("p", { className: "notice bad", role: "alert" }, ...words, close);
  byId("notices").append(notice);
}
