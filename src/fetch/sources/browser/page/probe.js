/**
 * Runs in a page, and reports how much text it has, whether the selector matches (null if the
 * selector is invalid), and whether any script could add more text.
 * @param {string} selector
 */
// oxlint-disable-next-line no-unused-vars -- the browser calls it
function probe(selector) {
  function isFound() {
    /** @type {(Document | ShadowRoot)[]} */
    const roots = [document]
    for (const root of roots) {
      for (const { shadowRoot } of root.querySelectorAll('*')) {
        if (shadowRoot) roots.push(shadowRoot)
      }
    }
    try {
      return roots.some((root) => root.querySelector(selector))
    } catch {
      return null
    }
  }

  return {
    textLength: document.body?.textContent?.length ?? 0,
    isFound: !selector || isFound(),
    isScripted: Boolean(document.querySelector('script, [onload], meta[http-equiv=refresh i]')),
  }
}
