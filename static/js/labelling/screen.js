// The labelling screen. A key shows the next text at once, from those already here; the courier saves behind it.
import { ConventionPanel } from "./convention.js";
import { Courier } from "./courier.js";
import { byId, singleClick } from "./dom.js";
import { bindKeys } from "./keys.js";
import { Outbox } from "./outbox.js";
import { Picker } from "./picker.js";
import { offerProposals } from "./proposals.js";
import { Stage, excerptOf } from "./stage.js";
import { showRefusal, showStatus } from "./status.js";

const LOOK_FOR_WORK_MS = 15_000;
const RENEW_LEASES_MS = 240_000;
const AWAY_MS = 600_000;
// A request would compete with painting the new text, so it starts a little later.
const PAINT_MS = 40;

const { state, correcting } = JSON.parse(byId("start").textContent);
const { api, exit, myVotes, qualification, multilabel } = byId("screen").dataset;

// Only the annotator's own actions replace `current`; the server's answers only replace `upcoming`.
let current = null;
let upcoming = [];
let shownAt = 0;
let answeredAt = 0;
let queueIsEmpty = false;
// Where to go once every vote is saved.
let destination = null;
let leaving = false;
const done = [];

const stage = new Stage();
const outbox = new Outbox(state.owner);
const courier = new Courier(api, state, outbox, { items: receive, state: adopt, refused, change: update });
const convention = new ConventionPanel((version) => {
  stage.focus();
  // If this is lost, the changes are only shown once more.
  courier.request("POST", "convention/seen/", { version }).catch(() => {});
});
const picker = new Picker(byId("picker"), {
  labels: state.labels,
  multilabel: Boolean(multilabel),
  onAnswer: (label_ids, event) => give({ label_ids }, event),
  onHighlight: (label) => convention.highlight(label),
});

const halted = () => courier.trouble?.kind === "stopped";

function show(item, earlier = {}) {
  current = item ?? null;
  picker.reset({ ...item, chosen: earlier.label_ids });
  stage.setDoubt(earlier);
  if (item) stage.show(item);
  else stage.clear();
  if (document.activeElement === document.body || document.activeElement === stage.note) stage.focus();
  shownAt = performance.now();
}

function give(choice, event) {
  // A key that was pressed before this text appeared was not meant for it.
  if (!current || halted() || event.timeStamp < shownAt) return;
  const answer = { ...choice, ...stage.doubt };
  const seconds = Math.round(performance.now() - shownAt) / 1000;
  outbox.add({ item: current.id, ...answer, seconds, convention: convention.version }, excerptOf(current));
  done.push({ item: current, answer });
  if (correcting) destination = myVotes + location.search;
  show(upcoming.shift());
  acted();
}

function undo() {
  if (!done.length || destination || halted()) return;
  const { item, answer } = done.pop();
  outbox.add({ item: item.id, undo: true }, `Undo: ${excerptOf(item)}`);
  upcoming = [current, ...upcoming].filter((other) => other && other.id !== item.id);
  show(item, answer);
  acted();
}

function acted() {
  queueIsEmpty = false;
  stage.showLast(done.at(-1), done.filter(({ answer }) => !answer.skip).length, picker.byId);
  update();
  setTimeout(() => courier.send(), PAINT_MS);
}

function receive(items) {
  answeredAt = Date.now();
  if (correcting || destination) return;
  const answered = new Set();
  for (const { vote } of outbox.entries) answered[vote.undo ? "delete" : "add"](vote.item);
  upcoming = items.filter(({ id }) => id !== current?.id && !answered.has(id));
  queueIsEmpty = !items.length;
  if (!current && upcoming.length) show(upcoming.shift());
}

function adopt(newState) {
  picker.setLabels(newState.labels);
  convention.show(newState);
}

function refused(entry, message) {
  showRefusal(entry, message);
  if (correcting) {
    destination = null;
    done.pop();
    show(correcting, correcting);
  }
}

function update() {
  showStatus(courier);
  byId("stage").classList.toggle("halted", halted());
  const code = courier.trouble?.code;
  const finished = !current && queueIsEmpty && !outbox.size;
  if (!current) stage.state = finished ? "empty" : "waiting";
  if (code === "qualification") leave(qualification);
  else if (exit && (code === "paused" || code === "finished")) leave(`${exit}?reason=${code}`);
  // A guest who stops must get their completion code, even if saving is held up for hours.
  else if (destination && (!outbox.size || (exit && courier.trouble?.kind === "limited"))) leave(destination);
  else if (exit && finished) leave(`${exit}?reason=done`);
}

function leave(url) {
  if (!leaving) location.assign(url);
  leaving = true;
}

const skip = (event) => give({ skip: true }, event);
const unsure = () => current && stage.toggleDoubt();
bindKeys(picker, { Backspace: undo, "Control+z": undo, ArrowRight: skip, "?": unsure, "؟": unsure });
for (const [id, action] of Object.entries({ undo, skip, unsure })) {
  byId(id).onclick = singleClick(action);
  byId(id).onmousedown = (event) => event.preventDefault();
}
offerProposals(courier, picker);
byId("stop")?.addEventListener("click", () => {
  destination = `${exit}?reason=stopped`;
  show(null);
  update();
});

function keepFresh() {
  if (document.hidden || correcting || destination) return;
  const idle = performance.now() - shownAt;
  if (current && idle > AWAY_MS) return;
  // A fruitless search is the server's costliest, so the longer there is no work, the more rarely we ask.
  const wait = current ? RENEW_LEASES_MS : Math.min(idle / 4, RENEW_LEASES_MS);
  if (Date.now() - answeredAt > wait) courier.askForItems();
}
setInterval(keepFresh, LOOK_FOR_WORK_MS);
// A phone may freeze a hidden tab, so this is the last sure moment to send.
document.addEventListener("visibilitychange", () => courier.retry().then(keepFresh));
addEventListener("online", () => courier.retry());
addEventListener("beforeunload", (event) => {
  courier.send();
  if (!leaving && outbox.size > (courier.trouble ? 0 : 1)) event.preventDefault();
});
addEventListener("pagehide", () => {
  // Saving a correction takes items too.
  if (!outbox.size && (!correcting || done.length)) courier.request("DELETE", "queue/").catch(() => {});
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

stage.focus();
convention.show(state);
if (correcting) show(correcting, correcting);
update();
if (correcting) courier.send();
else courier.askForItems();
