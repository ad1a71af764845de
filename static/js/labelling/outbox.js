// Votes that the server has not confirmed yet. Each has a storage entry of its own, so tabs can share them.

function storage(action) {
  try {
    return action(localStorage);
  } catch {
    // Storage is blocked or full. The votes are still in memory, and the page warns before it closes.
    return undefined;
  }
}

export class Outbox {
  #entries = new Map();
  #notBefore = 0;

  constructor(owner) {
    this.prefix = `labelwright:${owner}:vote:`;
    this.pauseName = `labelwright:${owner}:not-before`;
    const names = storage((stored) => Object.keys(stored)) ?? [];
    for (const name of names) this.#mirror(name, localStorage.getItem(name));
    addEventListener("storage", (event) => this.#mirror(event.key, event.newValue));
  }

  get entries() {
    return [...this.#entries.values()].sort((one, other) => one.place - other.place);
  }

  get size() {
    return this.#entries.size;
  }

  // The time before which the server does not want to hear from us, in this tab or any other.
  get notBefore() {
    return Math.max(this.#notBefore, Number(storage((stored) => stored.getItem(this.pauseName)) ?? 0));
  }

  set notBefore(time) {
    this.#notBefore = time;
    storage((stored) => stored.setItem(this.pauseName, time));
  }

  // The key lets the server store a vote once, however often it is sent.
  add(vote, excerpt) {
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const place = Math.max(Date.now(), (this.entries.at(-1)?.place ?? 0) + 1);
    const entry = { format: 1, place, excerpt, vote: { ...vote, key } };
    this.#entries.set(key, entry);
    storage((stored) => stored.setItem(this.prefix + key, JSON.stringify(entry)));
  }

  remove({ vote }) {
    this.#entries.delete(vote.key);
    storage((stored) => stored.removeItem(this.prefix + vote.key));
  }

  #mirror(name, value) {
    if (!name?.startsWith(this.prefix)) return;
    const key = name.slice(this.prefix.length);
    if (value) this.#entries.set(key, JSON.parse(value));
    else this.#entries.delete(key);
  }
}
