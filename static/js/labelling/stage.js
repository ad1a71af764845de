// The text on screen, the note that goes with it, and the line about the last answer.
import { byId, element, plural, say } from "./dom.js";

const LONG_TEXT = 420;
const EXCERPT = 80;

export function excerptOf({ text }) {
  const letters = [...text.slice(0, 4 * EXCERPT).replace(/\s+/g, " ").trim()];
  return letters.slice(0, EXCERPT).join("") + (letters.length > EXCERPT ? "…" : "");
}

export class Stage {
  constructor() {
    this.text = byId("text");
    this.note = byId("note");
    this.note.addEventListener("keydown", (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Escape") this.setDoubt({});
      this.focus();
    });
  }

  // "text", "waiting" or "empty"
  set state(name) {
    byId("stage").dataset.state = name;
  }

  get doubt() {
    return byId("doubt").hidden ? {} : { unsure: true, note: this.note.value };
  }

  setDoubt({ unsure = false, note = "" }) {
    if (!unsure && byId("doubt").hidden) return;
    byId("doubt").hidden = !unsure;
    byId("unsure").ariaPressed = unsure;
    this.note.value = note;
  }

  toggleDoubt() {
    const unsure = !this.doubt.unsure;
    this.setDoubt({ unsure });
    if (unsure) this.note.focus();
  }

  show(item) {
    byId("paper").scrollTop = 0;
    this.state = "text";
    this.text.textContent = item.text;
    this.text.dataset.item = item.id;
    this.text.classList.toggle("long", item.text.length > LONG_TEXT);
    byId("columns").replaceChildren(
      ...Object.entries(item.columns ?? {}).map(([name, value]) => {
        const words = typeof value === "string" ? value : JSON.stringify(value ?? undefined);
        return element("div", {}, element("dt", {}, name), element("dd", { className: "text" }, words));
      }),
    );
  }

  clear() {
    this.text.textContent = "";
    delete this.text.dataset.item;
    byId("columns").replaceChildren();
  }

  // With the focus here, Space and the arrow keys scroll a long text.
  focus() {
    byId("paper").focus({ preventScroll: true });
  }

  showLast(last, count, labelsById) {
    byId("undo").disabled = !last;
    say(byId("count"), count ? `${plural(count, "text")} labelled` : "");
    if (!last) return byId("last").replaceChildren();
    const ids = last.answer.label_ids;
    const chips = (ids ?? [])
      .map((id) => labelsById.get(id))
      .map((label) => label && element("span", { className: `chip colour-${label.colour}` }, label.name));
    const plain = !ids?.length && element("span", { className: "badge" }, ids ? "None of these" : "Skipped");
    const excerpt = element("bdi", { className: "excerpt" }, excerptOf(last.item));
    byId("last").replaceChildren(...[plain, ...chips, excerpt].filter(Boolean));
  }
}
