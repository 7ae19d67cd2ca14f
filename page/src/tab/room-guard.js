// Keeps a tab's room through what a person does to the tab: a reload resumes it, and closing mid-match asks.

/** @import { Event } from "../protocol.js" */

/** A tab's session storage outlasts a reload, and comes back when a closed tab is reopened. */
const HOSTING = "peerlobby.hosting";

export const wasHosting = () => sessionStorage.getItem(HOSTING) !== null;

/** @param {BeforeUnloadEvent} event */
const askFirst = (event) => event.preventDefault();

/** @param {Event} event */
export function guardRoom(event) {
  if (event.event === "hosting") sessionStorage.setItem(HOSTING, "");
  const isOut = event.event === "left" || (event.event === "error" && event.action === "resume");
  if (isOut) stopResuming();
  if (event.event === "room" && event.phase === "playing") addEventListener("beforeunload", askFirst);
  else if (event.event === "room" || isOut) stopAsking();
}

/** A room that stopped its player might do so again, so after that the start page only offers it. */
export const stopResuming = () => sessionStorage.removeItem(HOSTING);

export const stopAsking = () => removeEventListener("beforeunload", askFirst);
