// Choosing rows of the item list: one, a run of them with Shift, or the whole page.

const list = document.querySelector(".item-list");
const boxes = [...list.querySelectorAll("[name=ids]")];
const all = list.querySelector("[data-all]");
let last = null;

function show() {
  const chosen = boxes.filter((box) => box.checked).length;
  all.checked = chosen === boxes.length;
  all.indeterminate = chosen > 0 && !all.checked;
  list.querySelector("[data-chosen]").textContent = `${chosen} selected`;
  const everything = list.querySelector("[name=everything]");
  if (!everything) return;
  everything.checked &&= all.checked;
  everything.parentElement.hidden = !all.checked;
}

list.addEventListener("click", ({ target, shiftKey }) => {
  const index = boxes.indexOf(target);
  if (target !== all && index < 0) return;
  const run = shiftKey && last !== null ? boxes.slice(Math.min(last, index), Math.max(last, index) + 1) : [];
  for (const box of target === all ? boxes : run) box.checked = target.checked;
  last = index < 0 ? null : index;
  show();
});
addEventListener("pageshow", show);
