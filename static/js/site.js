// Small behaviours that any page asks for with an attribute.

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit-on-change]")) event.target.form.requestSubmit();
});

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const field = button.parentElement.querySelector("input");
  field?.select();
  // Browsers offer the clipboard on https and localhost only; elsewhere the text is left selected.
  await navigator.clipboard?.writeText(button.dataset.copy);
  button.textContent = navigator.clipboard ? "Copied" : "Press Ctrl+C";
});

// The navigation scrolls: down in a low window, and sideways on a phone.
const current = document.querySelector(".sidebar [aria-current]");
current?.parentElement.scrollTo(current.offsetLeft - innerWidth / 3, current.offsetTop - innerHeight / 2);
