// Loads a page that was refused again, once another tab has signed this browser in.

new BroadcastChannel("signed-in").addEventListener("message", () => location.reload());
