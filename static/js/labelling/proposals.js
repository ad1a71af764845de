// The dialog in which an annotator proposes a label, which then answers the text on screen.
import { byId, say } from "./dom.js";

export function offerProposals(courier, picker) {
  const dialog = byId("proposal");
  if (!dialog) return;
  const form = dialog.querySelector("form");
  byId("propose").onclick = () => {
    form.reset();
    form.elements.name.value = picker.search.value;
    say(byId("proposal-error"), "");
    dialog.showModal();
  };
  byId("proposal-cancel").onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    let label;
    try {
      label = await courier.request("POST", "proposals/", Object.fromEntries(new FormData(form)));
    } catch (error) {
      return say(byId("proposal-error"), error.message);
    }
    // Once the dialog is closed, another text may be on screen.
    if (!dialog.open) return;
    dialog.close();
    if (!picker.byId.has(label.id)) picker.setLabels([...picker.labels, label]);
    picker.pick(picker.byId.get(label.id), event);
  };
}
