// The inbox's box that ticks every row.
document.querySelector("[data-tick-all]")?.addEventListener("change", ({ target }) => {
  for (const box of target.form.querySelectorAll("[name=ticked]")) box.checked = target.checked;
});
