// A rescan, with each server's progress. Names and errors are only ever set as text.

const unfinished = new Map();
let isRescanning = false;

function mark(row, tone, words) {
  row.lastElementChild.className = `status ${tone}`;
  row.lastElementChild.textContent = words;
}

function showProgress({ probing, waiting }) {
  const count = probing.length + waiting.length;
  byId("scanning").hidden = count === 0;
  byId("scanning").textContent = `Probing ${count} ${count === 1 ? "server" : "servers"}…`;
  for (const id of probing) if (unfinished.has(id)) mark(unfinished.get(id), "blue", "Probing");
}

async function* eventsOf(reply) {
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const blocks = (rest + read.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const name = block.match(/(?:^|\n)event: (\w+)/);
      if (name) yield [name[1], JSON.parse(block.match(/(?:^|\n)data: ([^\n]*)/)[1])];
    }
  }
}

function textElement(tag, text, properties = {}) {
  const textContent = text.replace(/\p{C}/gu, "\ufffd");
  return Object.assign(document.createElement(tag), { textContent, ...properties });
}

function serverLink(id) {
  return textElement("a", id, { href: `/servers/${encodeURIComponent(id.toWellFormed())}` });
}

// One of tooldexd's messages, with the parts in backticks as code.
function message(text, className) {
  const paragraph = textElement("p", "", { className });
  const parts = (text ?? "").split(/`([^`]+)`/);
  paragraph.append(...parts.map((part, index) => textElement(index % 2 ? "code" : "span", part)));
  return paragraph;
}

function showGaps(gaps) {
  const rows = gaps.map((gap) => {
    const row = document.createElement("li");
    const subject = gap.server_id ? serverLink(gap.server_id) : textElement("a", gap.path ?? "", { href: "/files" });
    if (subject.textContent) row.append(subject);
    row.append(message(gap.summary, ""), message(gap.next_step, "step"));
    return row;
  });
  byId("progress-gaps").replaceChildren(...rows);
  byId("progress-gaps").hidden = rows.length === 0;
}

// Continues the title, as in ", 1 not probed, 2 broken files".
function countGaps(gaps) {
  const count = (kind) => gaps.filter((gap) => gap.kind === kind).length;
  const [left, broken] = [count("not_probed"), count("broken_file")];
  return (left ? `, ${left} not probed` : "") + (broken ? `, ${broken} broken ${broken === 1 ? "file" : "files"}` : "");
}

function addRow(id) {
  const row = document.createElement("li");
  row.append(serverLink(id), document.createElement("span"));
  mark(row, "grey", "Waiting");
  unfinished.set(id, row);
  byId("progress-list").append(row);
}

async function followRescan(reply, title) {
  const statuses = JSON.parse(byId("progress").dataset.statuses);
  let planned = 0, changed = 0, failed = 0;
  for await (const [name, data] of eventsOf(reply)) {
    if (name === "error") throw new Error(data.error);
    if (name === "done") {
      const gaps = data.gaps ?? [];
      showGaps(gaps);
      return `Scanned ${planned}: ${changed} changed, ${failed} not listed${countGaps(gaps)}`;
    }
    if (name === "planned") {
      data.server_ids.forEach(addRow);
      planned = unfinished.size;
    } else if (unfinished.has(data.server_id)) {
      const row = unfinished.get(data.server_id);
      unfinished.delete(data.server_id);
      const isChange = data.changed && data.version > 1;
      const [words, tone] = statuses[data.status];
      if (data.status !== "found") mark(row, tone, words), failed++;
      else if (isChange) mark(row, "amber", "Changed"), changed++;
      else mark(row, "green", `${data.tool_count} ${data.tool_count === 1 ? "tool" : "tools"}`);
    }
    title.textContent = `Scanning: ${planned - unfinished.size} of ${planned}`;
  }
  throw new Unreachable("The daemon stopped before the scan ended.");
}

async function rescan() {
  byId("progress").hidden = false;
  if (isRescanning) return;
  isRescanning = true;
  const title = byId("progress-title");
  title.textContent = "Reading the config files…";
  unfinished.clear();
  byId("progress-list").replaceChildren();
  showGaps([]);
  byId("error-toast").hidden = true;
  try {
    title.textContent = await post("/api/rescan/stream", null, (reply) => followRescan(reply, title));
  } catch (error) {
    byId("progress").hidden = true;
    showError(`The rescan failed. ${error.message}`, { isTemporary: error instanceof Unreachable });
    catchUp();
  }
  isRescanning = false;
}
