// Makes the page like a newer copy of itself. What is unchanged stays the same node, and so keeps
// its focus, its scroll position and whatever the reader has opened or typed.

// A menu's choice belongs to an option's node, so that node has to keep its value.
const ownKey = (node) => (node.nodeName === "OPTION" ? node.value : node.id || node.dataset?.key || node.name);
const keyOf = (node) => `${node.nodeName} ${ownKey(node) ?? ""}`;

function morph(node, model) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== model.nodeValue) node.nodeValue = model.nodeValue;
    return;
  }
  // A button stays busy until its own request ends.
  if (node.ariaDisabled === "true" || node.isEqualNode(model)) return;
  for (const name of new Set([...node.getAttributeNames(), ...model.getAttributeNames()])) {
    const value = model.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  const choice = node.nodeName === "SELECT" && node.selectedOptions[0];
  morphChildren(node, model);
  // Adding or moving an option can make the browser choose again.
  if (choice?.isConnected) choice.selected = true;
}

function morphChildren(parent, model) {
  const spare = new Map();
  for (const child of parent.childNodes) {
    if (!spare.has(keyOf(child))) spare.set(keyOf(child), []);
    spare.get(keyOf(child)).push(child);
  }
  const pairs = [...model.childNodes].map((wanted) => [spare.get(keyOf(wanted))?.shift(), wanted]);
  for (const unused of [...spare.values()].flat()) unused.remove();

  let position = parent.firstChild;
  for (const [kept, wanted] of pairs) {
    // An element that is moved loses the focus, so text makes way for it instead.
    while (kept && position !== kept && position?.nodeType === Node.TEXT_NODE) {
      const text = position;
      position = text.nextSibling;
      text.remove();
    }
    if (kept) morph(kept, wanted);
    if (kept && kept === position) position = position.nextSibling;
    else parent.insertBefore(kept ?? wanted, position);
  }
}
