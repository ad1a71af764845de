// One key press is one action, on any keyboard layout.

// Two keys that go down this close together are one finger.
const SLIP_MS = 50;

// The digit row counts by position, since on many layouts it types other characters unless Shift is held.
function nameOf(event) {
  if (event.ctrlKey || event.metaKey) {
    const letter = /^[a-z]$/i.test(event.key) ? event.key : event.code.replace("Key", "");
    return event.altKey || event.shiftKey ? "" : `Control+${letter.toLowerCase()}`;
  }
  if (event.altKey) return "";
  const byPosition = !event.shiftKey && !/^\d$/.test(event.key) && /^Digit(\d)$/.exec(event.code);
  return byPosition ? byPosition[1] : event.key;
}

// `commands` maps key names to functions, and comes before the picker.
export function bindKeys(picker, commands) {
  let used = null;
  addEventListener("keyup", (event) => {
    if (event.code === used?.code) used = null;
  });
  addEventListener("keydown", (event) => {
    if (event.isComposing || event.defaultPrevented) return;
    const name = nameOf(event);
    const searching = event.target === picker.search;
    const typing = !searching && event.target.matches("input, textarea, select");
    if (typing || document.querySelector("dialog[open]")) {
      if (event.repeat && event.code === used?.code) event.preventDefault();
      return;
    }
    const held = event.repeat && (name === "Enter" || (!searching && (name in commands || /^\d$/.test(name))));
    const slipped = used && !picker.multilabel && /^\d$/.test(name) && event.timeStamp - used.timeStamp < SLIP_MS;
    if (held || (slipped && !searching)) return event.preventDefault();
    // Whoever reached a button with Tab means that button.
    if (name === "Enter" && event.target.matches("a, button, summary")) return;

    if (!searching && name in commands) commands[name](event);
    else if (!picker.press(searching && name.length === 1 ? event.key : name, event)) return;
    event.preventDefault();
    used = event;
  });
}
