// Tells a guest who leaves of the votes that the server has not taken.
import { byId, plural } from "./labelling/dom.js";
import { Outbox } from "./labelling/outbox.js";

const notice = byId("unsaved");
const { size } = new Outbox(notice.dataset.owner);
notice.firstChild.textContent = `Not saved: your last ${plural(size, "vote")}.`;
notice.hidden = !size;
