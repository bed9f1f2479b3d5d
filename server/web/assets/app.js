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
    if (!fresh.hasAttribute(name) && !["open", "aria-busy"].includes(name)) node.removeAttribute(name);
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
  for (const child of [...spare.values()].flat()) {
    if (!child.querySelector?.("textarea")?.value) child.remove(); // a draft outlasts its last recipient
  }

  // Only elements keep their place; moving one would cost it the focus.
  for (const child of wanted) if (child.nodeType !== Node.ELEMENT_NODE) child.remove();
  wanted.forEach((child, i) => {
    if (node.childNodes[i] !== child) node.insertBefore(child, node.childNodes[i] ?? null);
  });
}

// decisions returns where each form is that one click settles.
function decisions() {
  const forms = document.querySelectorAll("[data-live] [data-in-place], .need form");
  return new Map([...forms].map((form) => [form, Math.round(form.getBoundingClientRect().top)]));
}

function refresh(page) {
  const focused = document.activeElement;
  const home = focused.closest("[data-live]");
  const before = decisions();
  for (const region of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(idOf(region));
    if (fresh) morph(region, fresh);
  }
  // A click that is under way, or the second of a double click, was meant for what was there before.
  for (const [form, top] of decisions()) {
    if (before.get(form) !== top) form.animate({ opacity: [0.3, 1], pointerEvents: ["none", "none"] }, 600);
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
const offline = document.getElementById("offline"); // only a live page has it
let socket, retry;
let updates = 0;
let failures = 0;

function connect() {
  clearTimeout(retry);
  if (socket || document.hidden || !offline) return;
  socket = new WebSocket(location.origin.replace("http", "ws") + location.pathname + location.search);
  socket.onmessage = ({ data }) => {
    updates++;
    failures = 0;
    offline.hidden = true;
    refresh(parse(data));
  };
  socket.onclose = ({ code }) => {
    socket = null;
    const leaving = document.querySelector("form[aria-busy]:not([data-in-place])"); // a reload would cancel it
    if (code === GONE && !leaving) return location.reload();
    if (updates && failures) offline.hidden = false; // behind some proxies a page is never live
    retry = setTimeout(connect, Math.min(30_000, 500 * 2 ** failures++));
  };
}

// reconnect does not wait for the old socket to close, which takes long if its network is gone.
function reconnect() {
  if (socket) socket.onmessage = socket.onclose = null;
  socket?.close();
  socket = null;
  connect();
}

document.addEventListener("visibilitychange", reconnect);
addEventListener("online", reconnect);

function complain(text) {
  const note = Object.assign(document.createElement("p"), { className: "problem", textContent: text });
  toasts.replaceChildren(note);
  setTimeout(() => note.remove(), 10_000);
}

async function post(form, submitter) {
  const body = new URLSearchParams(new FormData(form, submitter));
  const box = form.querySelector("textarea");
  const sent = box?.value;
  const seen = updates;
  const answer = await fetch(form.action, { method: "POST", body });
  const page = parse(await answer.text());
  if (!answer.ok) return complain(page.querySelector(".problem, main > .card > .empty p")?.textContent ?? "The server did not take that. Try again.");
  if (new URL(answer.url).pathname !== location.pathname) return location.assign(answer.url);

  toasts.replaceChildren(...page.getElementById("toasts").children);
  if (updates === seen) refresh(page); // a socket can be dead and look open
  if (box) {
    if (box.value.startsWith(sent)) box.value = box.value.slice(sent.length);
    if (location.search) return location.assign(location.pathname); // from earlier messages to the newest
    document.querySelector(".scroll").scrollTop = 0;
    box.focus();
  }
}

const places = () => [...document.querySelectorAll("main :is(.setting, li)")];

// leave lets a form load the next page, and notes where on this one it was.
function leave(form) {
  history.replaceState(null, "", location.pathname + location.search); // a fragment would scroll the answer out of sight
  if (!form.elements.confirmed) {
    sessionStorage.place = JSON.stringify([location.pathname, scrollY, places().indexOf(form.closest(".setting, li"))]);
  }
  setTimeout(() => (form.ariaBusy = null), 15_000); // nothing tells of a load that was stopped
}

// comeBack returns to the form that has just succeeded.
function comeBack() {
  const [path, top, index] = JSON.parse(sessionStorage.place ?? "[]");
  const place = places()[index];
  if (path !== location.pathname || !toasts.children.length) return;
  scrollTo({ top });
  if (place) Object.assign(place, { tabIndex: -1 }).focus({ preventScroll: true });
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  if (!form.hasAttribute("data-in-place")) return leave(form);
  event.preventDefault();
  await post(form, event.submitter).catch(() => complain("The server cannot be reached. Try again."));
  form.ariaBusy = null;
});

// The back button can bring a page back just as it was left.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const form of document.forms) form.ariaBusy = null;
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
comeBack();
