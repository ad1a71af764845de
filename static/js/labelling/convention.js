// The convention beside the text, and the dialog that shows what changed in it.
import { byId } from "./dom.js";

// A key that was meant for the text must not dismiss the news.
const READ_MS = 700;

export class ConventionPanel {
  #openedAt = 0;

  constructor(onSeen) {
    this.onSeen = onSeen;
    this.panel = byId("convention");
    this.dialog = byId("changes");
    const tooSoon = (event) => performance.now() - this.#openedAt < READ_MS && event.preventDefault();
    this.dialog.addEventListener("cancel", tooSoon);
    this.dialog.addEventListener("keydown", (event) => (event.repeat ? event.preventDefault() : tooSoon(event)));
    this.dialog.addEventListener("close", () => onSeen(this.version));
  }

  // The server has escaped all that people wrote in this HTML.
  show({ convention, seen, convention_html, changes_html }) {
    const news = convention !== this.version;
    this.version = convention;
    byId("convention-body").innerHTML = convention_html;
    byId("version").textContent = `Version ${convention}`;
    if (!news) return;
    if (changes_html) {
      byId("changes-body").innerHTML = changes_html;
      this.#openedAt = performance.now();
      if (!this.dialog.open) this.dialog.showModal();
    } else if (seen < convention) {
      this.onSeen(convention);
    }
  }

  highlight(label) {
    const section = byId(`label-${label.id}`);
    if (!section || section === this.highlighted) return;
    this.highlighted?.classList.remove("highlighted");
    this.highlighted = section;
    section.classList.add("highlighted");
    // Only the panel moves. On a phone it lies under the text, and must not pull the page down.
    const { scrollTop, clientHeight } = this.panel;
    const top = section.offsetTop;
    if (top < scrollTop || top + section.offsetHeight > scrollTop + clientHeight) this.panel.scrollTop = top - 16;
  }
}
