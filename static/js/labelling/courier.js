// Talks to the server: one request at a time, so votes arrive in order and no answer is older than the last.

const TIMEOUT_MS = 30_000;
const LONGEST_BACKOFF_MS = 15_000;
// How long to wait before asking again, for troubles that only someone else can end.
const RECHECK_MS = { "signed-out": 3000, stopped: 30_000 };

class Trouble extends Error {
  constructor(kind, { detail, code } = {}) {
    super(detail ?? "The server cannot be reached.");
    Object.assign(this, { kind, code });
  }
}

export class Courier {
  trouble = null;
  #busy = false;
  #wantsItems = false;
  #failures = 0;
  #timer;

  // `on` has items(items), state(state), refused(entry, message) and change().
  constructor(api, state, outbox, on) {
    Object.assign(this, { api, state, outbox, on });
  }

  async request(method, path, body) {
    let response, answer;
    try {
      response = await fetch(this.api + path, {
        method,
        body: body && JSON.stringify(body),
        // The token is the page's own and dies with its sign-in, so no vote can go out under another's name.
        headers: { "Content-Type": "application/json", "X-CSRFToken": this.state.csrf },
        keepalive: method !== "GET",
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      if (response.status === 429) {
        this.outbox.notBefore = Date.now() + 1000 * (Number(response.headers.get("Retry-After")) || 5);
      }
      answer = response.status === 204 ? {} : await response.json();
    } catch {
      throw new Trouble(response?.status === 429 ? "limited" : "offline");
    }
    if (response.ok) return answer;
    throw new Trouble(kindOf(response.status, answer?.code), answer ?? {});
  }

  askForItems() {
    this.#wantsItems = true;
    this.send();
  }

  // After trouble, only the timer or `retry` starts the next attempt.
  send() {
    if (!this.trouble) this.retry();
  }

  async retry() {
    if (this.#busy) return;
    this.#busy = true;
    clearTimeout(this.#timer);
    try {
      while (this.outbox.size || this.#wantsItems || this.trouble) {
        await this.#step();
        this.trouble = null;
        this.#failures = 0;
        this.on.change();
      }
    } catch (error) {
      if (!(error instanceof Trouble)) throw error;
      this.trouble = error;
      this.#timer = setTimeout(() => this.retry(), this.#delay());
    } finally {
      this.#busy = false;
    }
    this.on.change();
  }

  async #step() {
    if (Date.now() < this.outbox.notBefore) throw new Trouble("limited");
    if (this.trouble?.kind === "signed-out") await this.#loadState();
    const [entry] = this.outbox.entries;
    let answer;
    try {
      answer = await this.request("POST", entry ? "votes/" : "queue/", entry?.vote);
    } catch (error) {
      if (!entry || error.kind !== "refused") throw error;
      this.outbox.remove(entry);
      this.#wantsItems = true;
      return this.on.refused(entry, error.message);
    }
    if (entry) this.outbox.remove(entry);
    // New items wait for the new labels, or they could be given one that no longer exists.
    if (answer.labels_stamp !== this.state.labels_stamp) await this.#loadState();
    this.#wantsItems = false;
    this.on.items(answer.items);
  }

  async #loadState() {
    const state = await this.request("GET", "screen/").catch((error) => {
      // Someone from outside the project may have signed in.
      throw this.trouble?.kind === "signed-out" ? this.trouble : error;
    });
    if (state.owner !== this.state.owner) throw new Trouble("signed-out");
    const changed = state.labels_stamp !== this.state.labels_stamp;
    this.state = state;
    if (changed) this.on.state(state);
  }

  #delay() {
    const { kind } = this.trouble;
    if (kind === "limited") return this.outbox.notBefore - Date.now() + 20;
    return RECHECK_MS[kind] ?? Math.min(500 * 2 ** this.#failures++, LONGEST_BACKOFF_MS);
  }
}

// Only the server's own word that it will never take a vote lets us drop it. Anything else is tried again.
function kindOf(status, code) {
  if (status === 429) return "limited";
  if (status === 401 || code === "permission_denied") return "signed-out";
  if (!code) return "offline";
  return { 400: "refused", 409: "refused", 403: "stopped", 404: "stopped" }[status] ?? "offline";
}
