// What the directory's pages do: take a code, keep the rooms current, and copy commands.

import { render } from "preact";
import { copyShown } from "../clipboard.js";
import { Avatar } from "../components/art.jsx";
import { readCode } from "../net/codes.js";
import { Failure } from "../net/connection.js";
import { linkTo } from "../net/link.js";
import { keepCurrent } from "./live.js";
import "../styles/base.css";
import "./site.css";

const COPIED_MS = 2000;

/** @param {ParentNode} root */
function drawAvatars(root) {
  for (const place of root.querySelectorAll("span[data-avatar]")) {
    const eyes = place.hasAttribute("data-asleep") ? "asleep" : "awake";
    render(<Avatar name={place.getAttribute("data-avatar") ?? ""} eyes={eyes} />, place);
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
      problem.textContent = field.value.trim()
        ? error.message
        : "Type the code from your host, or paste their link.";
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
  const copied = await copyShown(command, command.textContent ?? "");
  button.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), COPIED_MS);
}

if (!isSecureContext) for (const offer of document.querySelectorAll("[data-needs-https]")) offer.remove();
for (const origin of document.querySelectorAll("[data-origin]")) origin.textContent = location.origin;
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
