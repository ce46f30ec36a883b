// Keeps the page current. A hidden tab holds no stream, as a browser has six connections to share.

const byId = (id) => document.getElementById(id);
const RECONNECT_MS = 2000;
// A page that is slow to make is asked for less often, so that a scan is not held up by it.
const LEAST_REST_MS = 500;
const REST_PER_MS_OF_WORK = 3;
// For "5 minutes ago" to stay true.
const AGE_MS = 60_000;

let stream = null;
let reconnecting = 0;
let latestRequest = 0;
let isBehind = false;
let isCatchingUp = false;

function complain(message) {
  byId("trouble").firstElementChild.textContent = message;
  byId("trouble").hidden = false;
}

async function refresh() {
  const request = ++latestRequest;
  let reply, html;
  try {
    reply = await fetch(location.href, { headers: { accept: "text/html" } });
    html = await reply.text();
  } catch {
    return;
  }
  if (request !== latestRequest) return;
  const fresh = new DOMParser().parseFromString(html, "text/html");
  if (!reply.ok) {
    const cause = fresh.querySelector("main p")?.textContent ?? reply.statusText;
    return complain(`This page could not be updated. ${cause}`);
  }
  const focused = document.activeElement;
  document.title = fresh.title;
  morph(byId("page"), fresh.getElementById("page"));
  if (focused !== document.activeElement) {
    (focused.isConnected ? focused : byId("main")).focus({ preventScroll: true });
  }
}

async function catchUp() {
  isBehind = true;
  if (isCatchingUp) return;
  isCatchingUp = true;
  while (isBehind && !document.hidden) {
    isBehind = false;
    const began = performance.now();
    await refresh().catch(reportError);
    isBehind ||= Boolean(byId("unfinished")) && byId("offline").hidden;
    const rest = Math.max(LEAST_REST_MS, (performance.now() - began) * REST_PER_MS_OF_WORK);
    await new Promise((resolve) => setTimeout(resolve, rest));
  }
  isCatchingUp = false;
}

function hangUp() {
  clearTimeout(reconnecting);
  stream?.close();
  stream = null;
}

function listen() {
  hangUp();
  if (document.hidden) return;
  stream = new EventSource("/api/events/stream?progress=true");
  stream.addEventListener("progress", (event) => {
    const progress = JSON.parse(event.data);
    // A daemon that has restarted counts from zero again, and may be at the same number.
    const wasAway = !byId("offline").hidden;
    byId("offline").hidden = true;
    showProgress(progress);
    const isNews = String(progress.revision) !== byId("page").dataset.revision;
    if (isNews || wasAway || isBehind || byId("unfinished")) catchUp();
  });
  stream.addEventListener("error", () => {
    hangUp();
    byId("offline").hidden = false;
    byId("scanning").hidden = true;
    reconnecting = setTimeout(listen, RECONNECT_MS);
  });
}

document.addEventListener("visibilitychange", listen);
addEventListener("pagehide", hangUp);
addEventListener("pageshow", (event) => event.persisted && listen());
setInterval(() => byId("offline").hidden && catchUp(), AGE_MS);
listen();
