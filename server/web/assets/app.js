// What script adds to pages that work without it: live regions, forms that do
// not reload, copy buttons, and times in the reader's zone.

const toasts = document.getElementById("toasts");
const idOf = (node) => node.getAttribute?.("id");

function localize(root) {
  for (const time of root.querySelectorAll("time[datetime]")) {
    time.title = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    if (time.hasAttribute("data-local")) time.textContent = time.title;
  }
  return root;
}

const parse = (html) => localize(new DOMParser().parseFromString(html, "text/html"));

// morph makes node look like fresh. It keeps the elements that are still
// there, and with them the focus, the selection and whatever was typed.
function morph(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = fresh.nodeValue;
    return;
  }
  if (node.matches("form:has(.problem)")) return; // it holds what was typed, and why it was refused
  for (const name of node.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }

  const key = (child) => idOf(child) ?? child.nodeName;
  const spare = new Map();
  for (const child of node.childNodes) spare.set(key(child), [...(spare.get(key(child)) ?? []), child]);
  const wanted = [...fresh.childNodes].map((child) => {
    const kept = spare.get(key(child))?.shift();
    if (kept) morph(kept, child);
    return kept ?? child;
  });
  for (const child of [...spare.values()].flat()) child.remove();

  // Only elements keep their place; moving one would cost it the focus.
  for (const child of wanted) if (child.nodeType !== Node.ELEMENT_NODE) child.remove();
  wanted.forEach((child, i) => {
    if (node.childNodes[i] !== child) node.insertBefore(child, node.childNodes[i] ?? null);
  });
}

function refresh(page) {
  const focused = document.activeElement;
  const home = focused.closest("[data-live]");
  for (const region of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(idOf(region));
    if (fresh) morph(region, fresh);
  }
  document.title = page.title;
  if (home && document.activeElement !== focused) {
    if (!focused.isConnected) home.tabIndex = -1;
    (focused.isConnected ? focused : home).focus({ preventScroll: true });
  }
}

// The server sends the page again whenever it changes. WebSockets do not count
// against a browser's six connections, and a hidden tab holds none.
const GONE = 4000;
let socket, retry;
let leaving = false; // a form is on its way, and a reload would cancel it
let failures = 0;

function connect() {
  clearTimeout(retry);
  if (socket || document.hidden || !document.body.hasAttribute("data-watch")) return;
  socket = new WebSocket(location.origin.replace("http", "ws") + location.pathname + location.search);
  socket.onmessage = ({ data }) => {
    failures = 0;
    refresh(parse(data));
  };
  socket.onclose = ({ code }) => {
    socket = null;
    if (code === GONE && !leaving) location.reload();
    else retry = setTimeout(connect, Math.min(30_000, 500 * 2 ** failures++));
  };
}

document.addEventListener("visibilitychange", () => (document.hidden ? socket?.close() : connect()));

function complain(text) {
  const note = Object.assign(document.createElement("p"), { className: "problem", textContent: text });
  toasts.replaceChildren(note);
  setTimeout(() => note.remove(), 10_000);
}

async function post(form, submitter) {
  const body = new URLSearchParams(new FormData(form, submitter));
  const box = form.querySelector("textarea");
  const sent = box?.value;
  const answer = await fetch(form.action, { method: "POST", body });
  const page = parse(await answer.text());
  if (!answer.ok) return complain(page.querySelector(".problem, main p")?.textContent ?? "The server did not take that. Try again.");
  if (new URL(answer.url).pathname !== location.pathname) return location.assign(answer.url);

  toasts.replaceChildren(...page.getElementById("toasts").children);
  if (socket?.readyState !== WebSocket.OPEN) refresh(page);
  if (box) {
    if (box.value.startsWith(sent)) box.value = box.value.slice(sent.length);
    if (location.search) return location.assign(location.pathname); // from earlier messages to the newest
    document.querySelector(".scroll").scrollTop = 0;
    box.focus();
  }
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  leaving = !form.hasAttribute("data-in-place");
  if (leaving) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  await post(form, event.submitter).catch(() => complain("The server cannot be reached. Try again."));
  form.ariaBusy = null;
});

async function copy(text) {
  if (navigator.clipboard && (await navigator.clipboard.writeText(text).then(() => true, () => false))) return true;
  // A page on plain HTTP has no clipboard API.
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return copied;
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  if (!(await copy(button.dataset.copy))) return complain("The browser would not copy. Select the text instead.");
  const show = (copied) => {
    button.classList.toggle("copied", copied);
    button.querySelector("span").textContent = copied ? "Copied" : "Copy";
  };
  show(true);
  setTimeout(show, 1500, false);
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const search = document.querySelector("input[type=search]");
  if (key === "/" && search && !event.ctrlKey && !event.metaKey && !target.matches("input, textarea, select")) {
    event.preventDefault();
    search.focus();
  }
  // A phone has no Shift+Enter, so there Enter breaks the line.
  const sends = key === "Enter" && !event.shiftKey && !event.isComposing && !matchMedia("(pointer: coarse)").matches;
  if (sends && target.matches(".composer textarea")) {
    event.preventDefault();
    target.form.requestSubmit();
  }
});

history.replaceState(null, ""); // so that reloading the answer to a form does not send it again
localize(document);
connect();
