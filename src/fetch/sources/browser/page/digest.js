/**
 * Runs in a page, and returns a hash of its address, of the text that it shows and of the state of
 * its fields. A step that leaves the hash as it was has changed nothing that is read.
 */
// oxlint-disable-next-line no-unused-vars -- the browser calls it
function digest() {
  let hash = 0
  const add = (text = '') => {
    for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0
  }

  add(location.href)
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document]
  for (const root of roots) {
    for (const child of root.childNodes)
      add(/** @type {HTMLElement} */ (child).innerText ?? child.textContent ?? '')
    for (const element of root.querySelectorAll('*')) {
      const { checked, value, src } = /** @type {HTMLInputElement} */ (element)
      if (element.matches('input, select, textarea, img, iframe')) add(`${checked}${value}${src}`)
      const inner = element.shadowRoot ?? /** @type {HTMLIFrameElement} */ (element).contentDocument
      if (inner) roots.push(inner)
    }
  }
  return hash
}
