// Strings among the children stay text; nothing here reads HTML.
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const byId = (id) => document.getElementById(id);

export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// Writing the same words again would make a screen reader repeat them.
export function say(node, words) {
  if (node.textContent !== words) node.textContent = words;
}

const DOUBLE_CLICK_MS = 300;
let clickedAt = 0;

// For buttons that move on: the second half of a double click would land on a text that nobody has read.
export const singleClick = (action) => (event) => {
  const doubled = event.detail > 1 && event.timeStamp - clickedAt < DOUBLE_CLICK_MS;
  clickedAt = event.timeStamp;
  if (!doubled) action(event);
};
