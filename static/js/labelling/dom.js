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
