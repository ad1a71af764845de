// The labels as buttons with digit keys. With more labels than digits, also groups and type-ahead.
import { element, plural, say, singleClick } from "./dom.js";
import { index, search } from "./search.js";

const MOST_SHOWN = 80;
const MOST_FOUND = 20;
const NONE = { id: 0, name: "None of these", colour: 9 };

export class Picker {
  #buttons = new WeakMap();
  #chosen = new Set();
  #suggestion = null;
  #likeliest = [];
  #group = null;
  #cursor = 0;
  // What is on show: labels, and groups, which have `members`.
  #entries = [];
  #byKey = new Map();

  constructor(root, { labels, multilabel = false, onAnswer, onHighlight = () => {} }) {
    Object.assign(this, { root, multilabel, onAnswer, onHighlight });
    this.digits = multilabel ? "123456789" : "1234567890";
    this.search = element("input", { type: "search", ariaLabel: "Find a label", autocomplete: "off", dir: "auto" });
    this.back = this.#button(() => this.#open(null), element("kbd", {}, "Esc"), "All labels");
    this.finder = element("div", { className: "finder" }, this.search, this.back);
    this.list = element("div", { className: "options", role: "group", ariaLabel: "Labels" });
    this.hint = element("p", { className: "hint grow", role: "status" });
    this.send = this.#button(singleClick((event) => this.#submit(event)), "Save", element("kbd", {}, "Enter"));
    this.send.className = "primary";
    root.classList.add("picker");
    root.replaceChildren(this.finder, this.list, element("div", { className: "row nowrap" }, this.hint, this.send));

    this.search.addEventListener("input", () => {
      this.#cursor = 0;
      this.#draw();
    });
    this.search.addEventListener("blur", () => this.search.value || this.#draw());
    // A clicked button must not take the focus, or Enter would press it again.
    root.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
    this.setLabels(labels);
  }

  setLabels(labels) {
    this.labels = labels;
    this.byId = new Map(labels.map((label) => [label.id, label]));
    this.many = labels.length > this.digits.length;
    this.index = index(labels);
    const groups = new Map();
    for (const label of labels.filter((label) => label.group)) {
      if (!groups.has(label.group)) groups.set(label.group, { name: label.group, members: [] });
      groups.get(label.group).members.push(label);
    }
    this.top = [...groups.values(), ...labels.filter((label) => !label.group)];
    this.#chosen = this.#offered(this.#chosen);
    this.#group = null;
    this.finder.hidden = !this.many;
    this.search.placeholder = `Type to find one of ${labels.length} labels`;
    this.root.classList.toggle("many", this.many);
    this.#draw();
  }

  // For each new item. An empty `chosen` is "none of these".
  reset({ chosen, suggestion, likeliest } = {}) {
    this.#chosen = this.#offered(chosen?.length === 0 ? [NONE.id] : (chosen ?? []));
    this.#suggestion = suggestion ?? null;
    this.#likeliest = likeliest?.length ? likeliest : (suggestion ?? []);
    this.#open(null);
  }

  // Returns whether the key was used.
  press(key, event) {
    const searching = document.activeElement === this.search;
    const found = this.search.value.trim() && this.#entries[this.#cursor];
    if (this.#byKey.has(key)) {
      this.pick(this.#byKey.get(key), event);
    } else if (key === "Enter") {
      if (found) this.pick(found, event);
      else if (!this.search.value.trim()) this.#submit(event);
    } else if (found && (key === "ArrowDown" || key === "ArrowUp")) {
      const count = this.#entries.length;
      this.#cursor = (this.#cursor + (key === "ArrowDown" ? 1 : count - 1)) % count;
      this.#draw();
    } else if (key === "Escape" && this.many) {
      this.#open(null);
    } else {
      if (!this.many || searching || !/^[\p{L}/]$/u.test(key)) return false;
      // A letter goes on into the field. A slash only opens it, for a name that starts with a digit.
      this.search.focus();
      this.#draw();
      return key === "/";
    }
    return true;
  }

  pick(entry, event) {
    if (entry.members) return this.#open(entry);
    if (!this.multilabel) return this.onAnswer([entry.id], event);
    if (!this.#chosen.delete(entry.id)) {
      if (entry === NONE) this.#chosen.clear();
      this.#chosen.delete(NONE.id);
      this.#chosen.add(entry.id);
    }
    this.#open(null);
  }

  #submit(event) {
    const ids = this.#chosen.size ? [...this.#chosen].filter((id) => id !== NONE.id) : this.#usableSuggestion();
    if (ids) this.onAnswer(ids, event);
    else if (this.multilabel) say(this.hint, "Nothing is chosen yet. If no label fits, choose “None of these”.");
  }

  #usableSuggestion() {
    const ids = this.#suggestion;
    return ids && (this.multilabel || ids.length === 1) && ids.every((id) => this.byId.has(id)) ? ids : null;
  }

  #offered(ids) {
    return new Set([...ids].filter((id) => id === NONE.id || this.byId.has(id)));
  }

  #open(group) {
    this.#group = group;
    // Scrolling after a change would force a layout of its own.
    if (this.many) this.list.scrollTop = 0;
    this.search.value = "";
    if (document.activeElement === this.search) this.search.blur();
    this.#draw();
    if (group) this.onHighlight(group.members[0]);
  }

  #candidates(query) {
    if (query) return search(this.index, query);
    if (this.#group) return this.#group.members;
    if (!this.many) return this.labels;
    const likeliest = this.#likeliest.map((id) => this.byId.get(id)).filter(Boolean);
    return [...new Set([...likeliest, ...this.top])];
  }

  #draw() {
    const query = this.search.value.trim();
    const candidates = this.#candidates(query);
    const entries = candidates.slice(0, query ? MOST_FOUND : MOST_SHOWN);
    const unseen = candidates.length - entries.length;
    // While a digit may be part of the name that is being typed, it picks nothing.
    const typing = query || document.activeElement === this.search;
    const keys = typing && (!query || candidates.some(({ name }) => /\d/.test(name))) ? "" : this.digits;
    this.#byKey = new Map(entries.slice(0, keys.length).map((entry, place) => [keys[place], entry]));

    if (!query && !this.#group) {
      const chosen = [...this.#chosen].map((id) => this.byId.get(id));
      entries.push(...chosen.filter((label) => label && !entries.includes(label)));
      if (this.multilabel) entries.splice(this.digits.length, 0, NONE);
      if (this.multilabel && keys) this.#byKey.set("0", NONE);
    }
    const keyOf = new Map([...this.#byKey].map(([key, entry]) => [entry, key]));
    const buttons = entries.map((entry, place) => this.#option(entry, keyOf.get(entry), query && place === this.#cursor));
    const shown = this.list.children;
    if (buttons.length !== shown.length || buttons.some((button, place) => button !== shown[place])) {
      this.list.replaceChildren(...buttons);
    }
    this.#entries = entries;
    this.back.hidden = !this.#group && !query;
    this.send.hidden = !this.multilabel;
    say(this.hint, this.#advice(query, unseen));
    if (query && entries.length) {
      buttons[this.#cursor].scrollIntoView({ block: "nearest" });
      this.onHighlight(entries[this.#cursor]);
    }
  }

  #advice(query, unseen) {
    const names = (ids) => ids.map((id) => (this.byId.get(id) ?? NONE).name).join(", ") || NONE.name;
    if (query) return this.#entries.length ? `Enter picks ${this.#entries[this.#cursor].name}.` : "No label matches.";
    if (this.#chosen.size) return `Chosen: ${names([...this.#chosen])}`;
    if (this.#usableSuggestion()) return `Suggested: ${names(this.#suggestion)}. Enter accepts it.`;
    if (unseen) return `Type to reach the other ${unseen}.`;
    return this.multilabel ? "Choose all that apply." : "";
  }

  #option(entry, key = "", current = false) {
    if (!this.#buttons.has(entry)) this.#buttons.set(entry, this.#newOption(entry));
    const button = this.#buttons.get(entry);
    const chosen = this.#chosen.has(entry.id);
    say(button.firstChild, key);
    button.classList.toggle("chosen", chosen);
    button.classList.toggle("current", Boolean(current));
    button.classList.toggle("suggested", Boolean(this.#suggestion?.includes(entry.id)));
    if (this.multilabel && !entry.members) button.ariaPressed = chosen;
    return button;
  }

  #newOption(entry) {
    const pick = (event) => this.pick(entry, event);
    const click = this.multilabel ? pick : singleClick(pick);
    const size = entry.members && element("small", {}, plural(entry.members.length, "label"));
    // A name such as card_not_working may wrap after an underscore.
    const name = entry.name.split(/(?<=_)/).flatMap((part, place) => [place && element("wbr"), part]);
    const button = this.#button(click, element("kbd"), element("span", { dir: "auto" }, ...name), size);
    button.className = `option colour-${entry.colour ?? 9}`;
    if (entry.id) button.onmouseenter = button.onfocus = () => this.onHighlight(entry);
    return button;
  }

  #button(onclick, ...children) {
    return element("button", { type: "button", onclick }, ...children);
  }
}
