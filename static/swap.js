// Replaces a page's content without losing the user's place, focus or typing.

/**
 * @param {HTMLElement} main
 * @param {Element} content
 * @param {string} target the id of the part to bring into view
 * @param {FormData} [sent] the fields that the new content already reflects
 */
export function swap(main, content, target, sent) {
  const active = document.activeElement;
  const focused = (active?.closest(".popover")?.querySelector("summary") ?? active)?.id ?? "";
  const anchor = active?.closest("section[id]")?.id || target;
  const top = () => document.getElementById(anchor)?.getBoundingClientRect().top ?? 0;
  const before = top();
  const caret = active instanceof HTMLInputElement && isTyped(active) ? active : undefined;
  // A parser without scripting makes the content of <noscript> real.
  content.querySelectorAll("noscript").forEach((element) => element.remove());
  copyState(main, content, sent);
  main.replaceChildren(...content.childNodes);
  scrollBy(0, top() - before);
  moveTo(document.getElementById(target), document.getElementById(focused), document.getElementById(anchor));
  const field = document.activeElement;
  if (caret && field instanceof HTMLInputElement && field.value === caret.value) field.setSelectionRange(caret.selectionStart, caret.selectionEnd);
  document.dispatchEvent(new Event("swapped"));
}

/** @param {HTMLInputElement} field */
function isTyped(field) {
  return field.type === "text" || field.type === "search";
}

/**
 * Carries over text that was typed but not sent, what is unfolded, and what scripts have added.
 * @param {HTMLElement} main
 * @param {Element} content
 * @param {FormData} [sent]
 */
function copyState(main, content, sent) {
  for (const old of main.querySelectorAll("input[id], details[id]:not(.popover), [id][data-keep]")) {
    const fresh = content.querySelector(`#${CSS.escape(old.id)}`);
    if (old.hasAttribute("data-keep")) {
      fresh?.replaceWith(old);
    } else if (old instanceof HTMLDetailsElement) {
      fresh?.toggleAttribute("open", old.open);
    } else if (old instanceof HTMLInputElement && fresh instanceof HTMLInputElement && isTyped(old)) {
      if (old.value !== old.defaultValue && old.value !== sent?.get(old.name)) fresh.value = old.value;
    }
  }
}

/**
 * The focus stays where it was unless the user asked for another part of the page.
 * @param {HTMLElement | null} part what they asked for
 * @param {HTMLElement | null} focused
 * @param {HTMLElement | null} section the one that had the focus
 */
function moveTo(part, focused, section) {
  const stays = focused && (!part || part.contains(focused));
  (stays ? focused : (part ?? section))?.focus({ preventScroll: true });
  const place = part?.getBoundingClientRect().top ?? 0;
  if (place < (stays ? -innerHeight : 0) || place > innerHeight / 2) part?.scrollIntoView();
}
