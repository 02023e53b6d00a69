// Keeps the part of a page called "live" up to date. Every page also works without this.
"use strict";

const EVERY_MS = 5000;
const GIVE_UP_MS = 35000;
const SECOND_CLICK_MS = 2000;

const live = document.getElementById("live");
let rendered = live?.innerHTML;

// Say so at the top while the page cannot be renewed, since it then looks just as current.
function warn(why) {
  document.getElementById("stale")?.remove();
  if (!why) return;
  const banner = Object.assign(document.createElement("p"), { id: "stale", className: "banner bad", role: "alert" });
  banner.textContent = `This page is as of ${document.querySelector("#as-of time").textContent}: ${why}.`;
  live.before(banner);
}

async function renew() {
  const response = await fetch(location.href, {
    headers: { "Delenda-Renewal": "1" },
    redirect: "manual",
    signal: AbortSignal.timeout(GIVE_UP_MS),
  });
  if (response.type === "opaqueredirect") return warn("your session has ended, so load it again");
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.getElementById("live");
  if (!fresh) return warn(page.querySelector("[role=alert]")?.textContent ?? "it cannot be renewed");
  warn(null);
  if (fresh.innerHTML !== rendered) {
    const controls = () => [...live.querySelectorAll("a, button")];
    const focused = controls().includes(document.activeElement) && document.activeElement.outerHTML;
    rendered = fresh.innerHTML;
    live.replaceChildren(...fresh.childNodes);
    controls().find((control) => control.outerHTML === focused)?.focus({ preventScroll: true });
  }
  document.getElementById("as-of").replaceWith(page.getElementById("as-of"));
}

// It leaves alone text that is being copied, and asks a slow server less often.
async function keepRenewing() {
  const began = performance.now();
  if (!document.hidden && getSelection().isCollapsed) {
    await renew().catch(() => warn("the server does not answer"));
  }
  setTimeout(keepRenewing, Math.min(Math.max(EVERY_MS, 10 * (performance.now() - began)), 6 * EVERY_MS));
}

if (live) setTimeout(keepRenewing, EVERY_MS);

let sentAt = -Infinity;
document.addEventListener("submit", (event) => {
  if (event.timeStamp - sentAt < SECOND_CLICK_MS) event.preventDefault();
  else sentAt = event.timeStamp;
});
