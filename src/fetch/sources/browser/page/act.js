/**
 * Runs in a page, and clicks an element, fills a field or presses a key.
 *
 * The events are made by script and not by the browser's input. So they are no gesture of a user,
 * and the page can open no window, which our request filter would not cover.
 * @this {Element | undefined} The element, if it is none of those that `controls.js` listed.
 * @param {{ verb: 'click' | 'expand' | 'fill' | 'press', control?: number, value?: string,
 *   code?: number }} step `expand` is a click that must not submit a form or leave the page.
 * @returns {{ outcome: 'done' | 'gone' | 'refused' } | { outcome: 'noSuchChoice', choices: string[] }}
 */
// oxlint-disable-next-line no-unused-vars -- the browser calls it
function act(step) {
  const { verb, control, value = '', code = 0 } = step
  /**
   * @typedef {object} World What our isolated world keeps between calls.
   * @property {Element[]} [controls]
   * @property {object} [scrolling]
   * @property {number} [scrollsFrom]
   * @property {object} [lists]
   * @property {boolean} [isPinned]
   * @property {EventTarget} [navigation]
   */
  const world = /** @type {World} */ (/** @type {unknown} */ (globalThis))
  const bubbling = { bubbles: true, cancelable: true, composed: true }

  /** Keeps the page from submitting any form and from loading another document. */
  function pin() {
    if (world.isPinned) return
    world.isPinned = true
    const policy = { httpEquiv: 'Content-Security-Policy', content: "form-action 'none'" }
    document.head?.append(Object.assign(document.createElement('meta'), policy))
    const refuse = (/** @type {Event} */ event) => {
      event.preventDefault()
      event.stopImmediatePropagation()
    }
    addEventListener('submit', refuse, true)
    world.navigation?.addEventListener('navigate', (event) => {
      const { destination } = /** @type {Event & { destination: { sameDocument: boolean } }} */ (
        event
      )
      if (!destination.sameDocument) event.preventDefault()
    })
  }

  /** @param {HTMLElement} element */
  function click(element) {
    for (const leader of [
      element.closest('a, area'),
      /** @type {HTMLInputElement} */ (element).form,
    ])
      if (leader && verb !== 'expand') leader.setAttribute('target', '_self')
    const { x, y, width, height } = element.getBoundingClientRect()
    const at = { ...bubbling, clientX: x + width / 2, clientY: y + height / 2, detail: 1 }
    const pointer = { ...at, pointerType: 'mouse', isPrimary: true }
    element.dispatchEvent(new PointerEvent('pointerdown', { ...pointer, buttons: 1 }))
    element.dispatchEvent(new MouseEvent('mousedown', { ...at, buttons: 1 }))
    element.focus({ preventScroll: true })
    element.dispatchEvent(new PointerEvent('pointerup', pointer))
    element.dispatchEvent(new MouseEvent('mouseup', at))
    element.dispatchEvent(new PointerEvent('click', pointer))
  }

  /** @type {(element: Element, ...types: string[]) => void} */
  const announce = (element, ...types) =>
    types.forEach((type) => element.dispatchEvent(new Event(type, bubbling)))

  /**
   * @param {HTMLInputElement} field
   * @returns {ReturnType<typeof act>}
   */
  function fill(field) {
    const typed = value.trim().toLowerCase()
    field.focus({ preventScroll: true })
    if (field.localName === 'select') {
      const options = [.../** @type {HTMLSelectElement} */ (/** @type {unknown} */ (field)).options]
      const chosen =
        options.find(({ text }) => text.toLowerCase() === typed) ??
        options.find((option) => option.value.toLowerCase() === typed)
      if (!chosen) return { outcome: 'noSuchChoice', choices: options.map(({ text }) => text) }
      chosen.selected = true
    } else if (field.type === 'checkbox' || field.type === 'radio') {
      const isOn = ['true', 'yes', 'on', '1'].includes(typed)
      if (!isOn && !['false', 'no', 'off', '0', ''].includes(typed)) return { outcome: 'refused' }
      if (field.checked !== isOn) click(field)
      return { outcome: field.checked === isOn ? 'done' : 'refused' }
    } else if (field.isContentEditable) {
      field.ownerDocument.getSelection()?.selectAllChildren(field)
      field.ownerDocument.execCommand('insertText', false, value)
      return { outcome: 'done' }
    } else {
      if (field.readOnly) return { outcome: 'refused' }
      field.value = value
      // A field for a date or a number empties itself of any other text.
      if (typed && !field.value) return { outcome: 'refused' }
    }
    announce(field, 'input')
    field.dispatchEvent(new KeyboardEvent('keyup', bubbling))
    announce(field, 'change')
    return { outcome: 'done' }
  }

  function focused() {
    let element = document.activeElement ?? document.body
    for (;;) {
      const root = element.shadowRoot ?? /** @type {HTMLIFrameElement} */ (element).contentDocument
      if (!root?.activeElement) return /** @type {HTMLInputElement} */ (element)
      element = root.activeElement
    }
  }

  /**
   * Does what the browser would do for a key that the page's scripts have let pass.
   * @param {HTMLInputElement} element
   */
  function actOnKey(element) {
    const isButton = element.matches('button, summary, [type=submit], [type=button]')
    if (value === 'Enter' && !isButton && element.matches('input') && element.form) {
      const fields = /** @type {HTMLInputElement[]} */ ([...element.form.elements])
      const submitter = fields.find(({ type }) => type === 'submit')
      element.form.setAttribute('target', '_self')
      if (submitter) click(submitter)
      else HTMLFormElement.prototype.requestSubmit.call(element.form)
    } else if (value === 'Enter' && (isButton || element.matches('a'))) click(element)
    else if (value === 'Space' && (isButton || element.matches('[type=checkbox]'))) click(element)
    else if (value === 'Escape') element.closest('dialog')?.close()
    else if (value === 'Tab') {
      const stops = [...element.ownerDocument.querySelectorAll('*')].filter(
        (other) => /** @type {HTMLElement} */ (other).tabIndex >= 0 && other.checkVisibility(),
      )
      const next = /** @type {HTMLElement | undefined} */ (stops[stops.indexOf(element) + 1])
      next?.focus()
    } else if (value === 'Backspace' || value === 'Delete')
      element.ownerDocument.execCommand(value === 'Delete' ? 'forwardDelete' : 'delete')
  }

  function press() {
    const element = focused()
    const key = { ...bubbling, key: value === 'Space' ? ' ' : value, code: value, keyCode: code }
    const send = (/** @type {string} */ type, charCode = 0) =>
      element.dispatchEvent(new KeyboardEvent(type, { ...key, charCode, which: code }))
    const isTyped = value === 'Enter' || value === 'Space'
    if (send('keydown') && (!isTyped || send('keypress', code))) actOnKey(element)
    send('keyup')
  }

  const element = /** @type {HTMLInputElement} */ (
    control === undefined ? this : world.controls?.[control]
  )
  if (verb !== 'press' && !element?.isConnected) return { outcome: 'gone' }
  if (verb !== 'press') element.scrollIntoView({ block: 'center', behavior: 'instant' })
  // What the step brings may load lazily, and what an expander brings is below it.
  Object.assign(world, { scrolling: undefined, lists: undefined })
  world.scrollsFrom = verb === 'expand' ? scrollY : 0
  if (verb === 'fill') return fill(element)
  if (verb === 'expand') pin()
  if (verb === 'press') press()
  else click(element)
  return { outcome: 'done' }
}
