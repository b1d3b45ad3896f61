// A link to a variant unfolds it.

function unfoldVariant() {
  document.querySelector("details:target")?.setAttribute("open", "");
}

addEventListener("hashchange", unfoldVariant);
addEventListener("load", unfoldVariant);
