// What the directory's pages do: take a code, keep the rooms current, and copy commands.

import { avatar } from "../play/draw/art.js";
import { render } from "../play/draw/dom.js";
import { Failure } from "../play/net/connection.js";
import { linkTo, readCode } from "../play/net/link.js";
import { keepCurrent } from "./live.js";

/** @param {ParentNode} root */
function drawAvatars(root) {
  for (const place of root.querySelectorAll("span[data-avatar]")) {
    const eyes = place.hasAttribute("data-asleep") ? "asleep" : "awake";
    render(place, [avatar(place.getAttribute("data-avatar") ?? "", false, eyes)]);
  }
}

/** @param {HTMLFormElement} form */
function takeCodes(form) {
  const field = /** @type {HTMLInputElement} */ (form.querySelector("input"));
  const problem = /** @type {HTMLElement} */ (form.querySelector("#problem"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    try {
      // A pasted link may be to another directory, or to a host's own page.
      const site = /(https?:\/\/[^\s#?\])]+?)\/j\//i.exec(field.value)?.[1] ?? form.dataset.site ?? "";
      location.assign(linkTo(site, readCode(field.value)));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      problem.textContent = field.value.trim() ? error.message : "Type the code from your host, or paste their link.";
      field.focus();
    }
  });
  field.addEventListener("input", () => problem.replaceChildren());
  // On a phone, the keyboard would cover the rooms.
  if (!location.hash && matchMedia("(pointer: fine)").matches) field.focus({ preventScroll: true });
}

/** @param {HTMLButtonElement} button */
async function copy(button) {
  const command = /** @type {Element} */ (button.previousElementSibling);
  getSelection()?.selectAllChildren(command);
  // Browsers offer the clipboard only over HTTPS, and a directory on a LAN has none.
  const copied = navigator.clipboard
    ? await navigator.clipboard.writeText(command.textContent ?? "").then(() => true, () => false)
    : document.execCommand("copy");
  button.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

drawAvatars(document);
const form = document.forms.namedItem("join");
if (form) takeCodes(form);
const rooms = document.getElementById("rooms");
if (rooms) keepCurrent(rooms, drawAvatars);

const system = navigator.userAgent.includes("Windows") ? "windows" : "unix";
for (const steps of document.querySelectorAll("details")) steps.open = steps.dataset.system === system;
for (const button of document.querySelectorAll("button")) {
  if (!button.closest(".command")) continue;
  button.hidden = false;
  button.addEventListener("click", () => copy(button));
}
