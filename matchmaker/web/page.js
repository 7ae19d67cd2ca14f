// Completes a room's code from the link's fragment, and makes the copy buttons work.

function showSecret() {
  const typed = location.hash.slice(1).toUpperCase().replace(/O/g, "0").replace(/[IL]/g, "1");
  // This ends up in a command that someone will paste into a shell, so it is four code characters or nothing.
  const secret = /^[0-9BCDFGHJKMNPQRSTVWXYZ]{4}$/.test(typed) ? typed : "";
  for (const place of document.querySelectorAll("[data-secret-after]")) {
    place.textContent = secret && place.dataset.secretAfter + secret;
  }
  for (const warning of document.querySelectorAll("[data-damaged]")) {
    warning.hidden = !typed || Boolean(secret);
  }
}

async function copy(button) {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  // Browsers offer the clipboard only over HTTPS, and a directory on a LAN has none.
  const copied = navigator.clipboard
    ? await navigator.clipboard.writeText(command.textContent).then(() => true, () => false)
    : document.execCommand("copy");
  button.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

showSecret();
addEventListener("hashchange", showSecret);
for (const button of document.querySelectorAll(".command button")) {
  button.hidden = false;
  button.addEventListener("click", () => copy(button));
}
