// Requests to the daemon. A suspended daemon accepts a connection and then says nothing, while a
// probe may rightly take a minute. So a request waits for as long as a health check gets answers.

const HEALTH_CHECK_INTERVAL_MS = 4000;
const HEALTH_CHECK_TIMEOUT_MS = 5000;

class Unreachable extends Error {}

// Aborts every request that is under way.
let requests = new AbortController();

// Calls `read` with the reply, and throws Unreachable if the connection fails before that ends.
async function request(url, options, read) {
  const { signal } = requests;
  try {
    return await read(await fetch(url, { ...options, signal }));
  } catch (error) {
    if (signal.aborted) throw new Unreachable("The daemon does not answer. It may still do this when it is back.");
    throw error instanceof TypeError ? new Unreachable("The daemon cannot be reached.") : error;
  }
}

function post(url, body, read = () => {}) {
  const headers = body ? { "content-type": "application/json" } : {};
  return request(url, { method: "POST", body, headers }, async (reply) => {
    if (reply.ok) return read(reply);
    const said = await reply.json().catch(() => null);
    throw new Error(said?.detail?.error ?? reply.statusText);
  });
}

// Says whether the daemon answers, even with a refusal. If it does not, every request ends.
async function checkHealth() {
  const check = new AbortController();
  const timer = setTimeout(() => check.abort(), HEALTH_CHECK_TIMEOUT_MS);
  const answers = await fetch("/api/health", { signal: check.signal }).then(
    (reply) => reply.text().then(() => true),
  ).catch(() => false);
  clearTimeout(timer);
  if (!answers) {
    requests.abort();
    requests = new AbortController();
  }
  return answers;
}
