"use strict";
// What every page does: switch between light and dark, get ready for paper, and copy commands.

document.getElementById("theme")?.addEventListener("click", () => {
  const style = document.documentElement.style;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
});

addEventListener("beforeprint", () => document.documentElement.classList.add("paper"));
addEventListener("afterprint", () => document.documentElement.classList.remove("paper"));

for (const command of document.querySelectorAll("code.command")) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "copy", textContent: "Copy" });
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(command.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(command);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  const row = Object.assign(document.createElement("span"), { className: "copyable" });
  command.replaceWith(row);
  row.append(command, button);
}

/** The text that Go packed as gzip in base64. @param {string} packed */
function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

// Inside another page it has no address of its own, so a link to one of its parts would lead to that other page.
for (const anchor of location.protocol === "about:" ? document.querySelectorAll('a[href^="#"]') : []) {
  anchor.addEventListener("click", (event) => {
    event.preventDefault();
    document.getElementById(anchor.getAttribute("href")?.slice(1) ?? "")?.scrollIntoView();
  });
}
