// Buttons, filters and keys.

const TYPING_DEBOUNCE_MS = 120;
const COPIED_NOTICE_MS = 1500;
let typing = 0;

async function act(button, url = button.dataset.post, body = button.dataset.body) {
  if (button.ariaDisabled === "true") return;
  const words = button.textContent;
  button.ariaDisabled = "true";
  button.textContent = button.dataset.busy;
  byId("error-toast").hidden = true;
  await post(url, body).catch((error) => {
    showError(error.message, { isTemporary: error instanceof Unreachable });
  });
  button.ariaDisabled = null;
  button.textContent = words;
  await refresh();
}

async function copy(button) {
  const code = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    // There is no clipboard on plain HTTP beyond loopback.
    getSelection().selectAllChildren(code);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), COPIED_NOTICE_MS);
}

function dismiss(toast) {
  if (toast.contains(document.activeElement)) {
    (byId("rescan") ?? byId("main")).focus({ preventScroll: true });
  }
  toast.hidden = true;
}

const filledFields = (form) => [...new FormData(form)].filter(([, value]) => value);

function filter(form) {
  clearTimeout(typing);
  const query = new URLSearchParams(filledFields(form));
  history.replaceState(null, "", location.pathname + (query.size ? `?${query}` : ""));
  refresh();
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.matches("[data-rescan-all]")) rescan();
  if (button?.matches("[data-post]")) act(button);
  if (button?.matches("[data-copy]")) copy(button);
  if (button?.matches("[data-close]")) dismiss(button.closest(".toast"));
  if (!target.closest("#date-menu")) byId("date-menu").open = false;
});

document.addEventListener("focusin", ({ target }) => {
  if (!target.closest("#date-menu")) byId("date-menu").open = false;
});

document.addEventListener("input", ({ target }) => {
  if (!target.form?.matches("[data-live]")) return;
  clearTimeout(typing);
  typing = setTimeout(filter, TYPING_DEBOUNCE_MS, target.form);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-live], [data-post]")) return;
  event.preventDefault();
  if (!form.dataset.post) return filter(form);
  const body = JSON.stringify(Object.fromEntries(filledFields(form)));
  act(form.querySelector("button"), form.dataset.post, body);
});

document.addEventListener("keydown", (event) => {
  const menu = byId("date-menu");
  if (event.key === "Escape" && menu.open) {
    menu.open = false;
    menu.firstElementChild.focus();
  } else if (event.key === "Escape") {
    [byId("progress"), byId("error-toast")].forEach(dismiss);
  }
  const isTyping = event.target.matches("input, select") || event.ctrlKey || event.metaKey;
  if (event.key === "/" && !isTyping && byId("q")) {
    event.preventDefault();
    byId("q").focus();
  }
});
