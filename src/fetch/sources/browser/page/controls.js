/**
 * Runs in a page, and lists the visible elements that a step could mean: its controls, and the
 * elements that have the target as their text or match it as a selector. Our isolated world keeps
 * the elements, in the same order, for `act.js`.
 * @param {string} target
 */
// oxlint-disable-next-line no-unused-vars -- the browser calls it
function listControls(target) {
  const MAX_ELEMENTS = 100_000
  const MAX_CONTROLS = 5000
  const MAX_NAME_CHARS = 200
  const FIELDS =
    'input:not([type=button], [type=submit], [type=reset], [type=image], [type=file]), textarea, ' +
    'select, [contenteditable]:not([contenteditable=false])'
  const CONTROLS =
    'a[href], button, input, summary, label, [onclick], [role=button], [role=link], [role=tab], ' +
    '[role^=menuitem], [role=option], [role=checkbox], [role=radio], [role=switch], [role=combobox]'

  /** @type {Element[]} */
  const elements = []
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document]
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      if (elements.length < MAX_ELEMENTS) elements.push(element)
      const inner = element.shadowRoot ?? /** @type {HTMLIFrameElement} */ (element).contentDocument
      if (inner) roots.push(inner)
    }
  }

  const textOf = (/** @type {Element | null | undefined} */ element) =>
    (element?.textContent?.length ?? Infinity) < 10 * MAX_NAME_CHARS
      ? /** @type {HTMLElement} */ (element).innerText
      : ''
  const hasHand = (/** @type {Element | null} */ element) =>
    Boolean(element) && getComputedStyle(/** @type {Element} */ (element)).cursor === 'pointer'

  /** @param {Element} element */
  function isSelected(element) {
    try {
      return element.matches(target)
    } catch {
      return false
    }
  }

  /**
   * The names by which a person would know the element, the most visible first.
   * @type {(element: Element, isField: boolean) => string[]}
   */
  function namesOf(element, isField) {
    const { labels = [] } = /** @type {{ labels?: Element[] }} */ (/** @type {unknown} */ (element))
    const labelledBy = element.getAttribute('aria-labelledby')?.split(' ') ?? []
    // A label may hold its field, and the choices of a list with it.
    const labelText = (/** @type {Element} */ label) =>
      element.matches('select') ? textOf(label).replace(textOf(element), '') : textOf(label)
    const attributes = isField
      ? ['aria-label', 'placeholder', 'title', 'name', 'id']
      : ['aria-label', 'value', 'title', 'alt']
    const names = [
      isField ? '' : textOf(element),
      ...[...(labels ?? [])].map(labelText),
      labelledBy.map((id) => textOf(element.ownerDocument.getElementById(id))).join(' '),
      ...attributes.map((name) => element.getAttribute(name)),
      element.querySelector('img[alt]')?.getAttribute('alt'),
    ]
    return names.flatMap((name) =>
      name?.trim() ? [name.slice(0, MAX_NAME_CHARS).toWellFormed()] : [],
    )
  }

  const wanted = target.trim().toLowerCase()
  const found = elements.flatMap((element) => {
    const isField = element.matches(FIELDS)
    const matchesSelector = isSelected(element)
    // A styled checkbox is hidden behind its label.
    const seen = /** @type {HTMLInputElement} */ (element).labels?.[0] ?? element
    if (![element, seen].some((own) => own.checkVisibility({ visibilityProperty: true }))) return []
    const isControl =
      isField || element.matches(CONTROLS) || (hasHand(element) && !hasHand(element.parentElement))
    const hasText =
      !element.childElementCount && element.textContent?.trim().toLowerCase() === wanted
    return isControl || matchesSelector || hasText
      ? [{ element, isField, isControl, matchesSelector }]
      : []
  })
  // What the target may name must not fall past the limit on a page with very many links.
  const mayBeMeant = (/** @type {(typeof found)[0]} */ { element, isField, matchesSelector }) =>
    isField || matchesSelector || element.textContent?.toLowerCase().includes(wanted)
  const listed = found
    .filter((one, index) => index < MAX_CONTROLS || mayBeMeant(one))
    .slice(0, 2 * MAX_CONTROLS)
  const world = /** @type {{ controls?: Element[] }} */ (globalThis)
  world.controls = listed.map(({ element }) => element)
  return listed.map(({ element, isField, isControl, matchesSelector }) => ({
    names: namesOf(element, isField),
    isField,
    isControl,
    matchesSelector,
    isLink: element.matches('a[href]:not([href^="#"], [href^="javascript:"])'),
    isDisabled: element.matches(':disabled, [aria-disabled=true]'),
  }))
}
