// Keeps the page current. A hidden tab holds no stream, as a browser has six connections to share.

const byId = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const RECONNECT_MS = 2000;
// A page that is slow to make is asked for less often, so that a scan is not held up by it.
const MIN_REFRESH_DELAY_MS = 500;
const REFRESH_DELAY_PER_RENDER_MS = 3;
// A request that waited for a suspended daemon says nothing about the page's cost.
const MAX_REFRESH_DELAY_MS = 5000;
// For "5 minutes ago" to stay true.
const AGE_REFRESH_MS = 60_000;

let stream = null;
let reconnecting = 0;
let latestRequest = 0;
let isBehind = false;
let isCatchingUp = false;
// The last update failed. The revision is then no guide, as a restarted daemon counts from zero.
let isStale = false;
let isErrorTemporary = false;

// A temporary error is cleared by the next update that works. Any other stays until closed.
function showError(message, { isTemporary = false } = {}) {
  const words = byId("error-toast").firstElementChild;
  // Setting it again would have a screen reader say it again.
  if (words.textContent !== message) words.textContent = message;
  byId("error-toast").hidden = false;
  isErrorTemporary = isTemporary;
}

function showOffline() {
  isStale = true;
  byId("offline").hidden = false;
  byId("scanning").hidden = true;
}

async function refresh() {
  // Asking for such a page again would have the clients' logs read again.
  if (document.querySelector("[data-read-once]")) return;
  const number = ++latestRequest;
  let reply, html;
  try {
    const options = { headers: { accept: "text/html" } };
    [reply, html] = await request(location.href, options, async (got) => [got, await got.text()]);
  } catch {
    return showOffline();
  }
  byId("offline").hidden = true;
  if (number !== latestRequest) return;
  isStale = !reply.ok;
  const fresh = new DOMParser().parseFromString(html, "text/html");
  if (!reply.ok) {
    const said = [...fresh.querySelectorAll("main p:not(:has(.button))")].map((p) => p.textContent);
    const cause = said.join(" ") || reply.statusText;
    return showError(`This page could not be updated. ${cause}`, { isTemporary: true });
  }
  // After an upgrade, the new page does not fit the old stylesheet and script.
  if (assetsOf(fresh) !== assetsOf(document)) return location.reload();
  if (isErrorTemporary) byId("error-toast").hidden = true;
  const focused = document.activeElement;
  document.title = fresh.title;
  morph(byId("page"), fresh.getElementById("page"));
  if (focused !== document.activeElement) {
    (focused.isConnected ? focused : byId("main")).focus({ preventScroll: true });
  }
}

function assetsOf(page) {
  const tags = page.head.querySelectorAll('[href^="/static/"], [src^="/static/"]');
  return [...tags].map((tag) => tag.getAttribute("href") ?? tag.getAttribute("src")).join();
}

async function catchUp() {
  isBehind = true;
  if (isCatchingUp) return;
  isCatchingUp = true;
  while (isBehind && !document.hidden) {
    isBehind = false;
    const began = performance.now();
    await refresh().catch(reportError);
    isBehind ||= Boolean(byId("unfinished")) && !isStale;
    const cost = isStale ? 0 : (performance.now() - began) * REFRESH_DELAY_PER_RENDER_MS;
    await sleep(Math.min(Math.max(MIN_REFRESH_DELAY_MS, cost), MAX_REFRESH_DELAY_MS));
  }
  isCatchingUp = false;
}

function disconnect() {
  clearTimeout(reconnecting);
  stream?.close();
  stream = null;
}

function listen() {
  disconnect();
  if (document.hidden) return;
  stream = new EventSource("/api/events/stream?progress=true");
  stream.addEventListener("progress", (event) => {
    const progress = JSON.parse(event.data);
    showProgress(progress);
    const isNews = String(progress.revision) !== byId("page").dataset.revision;
    if (isNews || isStale || isBehind || byId("unfinished")) catchUp();
  });
  stream.addEventListener("error", () => {
    disconnect();
    // A stream does not say why it failed. Asking for the page tells a refusal from an absence.
    catchUp();
    byId("scanning").hidden = true;
    reconnecting = setTimeout(listen, RECONNECT_MS);
  });
}

// A stream from a suspended daemon stays open and silent, so only asking shows that it is away.
async function watchHealth() {
  for (;;) {
    await sleep(byId("offline").hidden ? HEALTH_CHECK_INTERVAL_MS : RECONNECT_MS);
    if (document.hidden) continue;
    if (!(await checkHealth())) showOffline();
    else if (!byId("offline").hidden) listen(), catchUp();
  }
}

// Signing in opens a new tab. This tells the tab that asked for it.
const signIns = new BroadcastChannel("signed-in");
const isSignedIn = () => "signedIn" in byId("page").dataset;
signIns.addEventListener("message", () => isSignedIn() || catchUp());
if (isSignedIn()) signIns.postMessage(null);

document.addEventListener("visibilitychange", listen);
addEventListener("pagehide", disconnect);
addEventListener("pageshow", (event) => event.persisted && listen());
setInterval(() => byId("offline").hidden && catchUp(), AGE_REFRESH_MS);
listen();
watchHealth();
