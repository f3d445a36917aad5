/** What Chromium shows of a page, and the places in which a text may differ from that on purpose. */

/**
 * @typedef {object} ShownText
 * @property {string} text The page's `innerText`, with that of its shadow trees.
 * @property {Record<string, string>} mayLack The parts of that text that we may lack, by kind.
 * @property {Record<string, string>} mayAdd Other text of the page that we may have, by kind.
 */

/**
 * Runs in the page.
 * @param {boolean} lacksSheets Whether the page's linked stylesheets could not load.
 * @returns {ShownText}
 */
export function shownText(lacksSheets) {
  const NAMES = ['aria-label', 'title', 'alt']
  const HIDING_CLASS =
    /^(?:(?:tw|gt|is|u|js|uk)-)?(?:hidden|d-none|sr-only|visually-?hidden|screen-reader-text)$/
  /** @type {ShownText} */
  const shown = { text: '', mayLack: {}, mayAdd: { 'hidden text': '', 'a closed <details>': '' } }
  /** @type {(kinds: Record<string, string>, kind: string, text: string | null) => void} */
  const add = (kinds, kind, text) => void (kinds[kind] = `${kinds[kind] ?? ''} ${text ?? ''}`)

  /** @type {Element[]} */
  const listBoxes = []
  /** The elements whose text is no part of the word beside it. @type {Element[]} */
  const apart = []

  /** @param {Element} element */
  function isOutOfSight(element) {
    const { width, height, right, bottom } = element.getBoundingClientRect()
    const style = getComputedStyle(element)
    const clips = style.overflowY !== 'visible' && style.display !== 'inline'
    return (
      (clips && (width <= 1 || height <= 1) && !element.matches('html, body')) ||
      (width > 0 && (right + scrollX < -500 || bottom + scrollY < -500)) ||
      style.opacity === '0' ||
      (style.position === 'absolute' && /^rect\([01]px/.test(style.clip)) ||
      /inset\((50|100)%/.test(style.clipPath) ||
      parseFloat(style.textIndent) < -900
    )
  }

  /**
   * The kind of a part that Chromium lays out, and that we may leave out.
   * @param {Element} element
   */
  function kindOfShown(element) {
    if (element.matches('math, .katex, mjx-container, .MathJax')) return 'a formula, given as TeX'
    if (element.matches('svg')) return 'a drawing, given as a picture'
    if (element.matches('object, video, audio, canvas')) return 'the fallback text of an embed'
    if (isOutOfSight(element)) return 'text that is clipped, transparent or off the screen'
    if (lacksSheets && [...element.classList].some((name) => HIDING_CLASS.test(name)))
      return 'text that a utility class of a linked stylesheet hides'
    if (element.matches('.mw-editsection, .mw-cite-backlink, .bbCodeBlock-expandLink, #copy-path'))
      return 'a control inside the text'
    const isInCode = element.closest('pre, code, [class*=highlight], [class*=code]')
    if (isInCode && element.matches('button, [role=button], [class*=copy i], [class*=toolbar]'))
      return 'a control inside the text'
    if (isInCode && /^[\d\s]+$/.test(element.textContent ?? '') && !element.closest('code'))
      return 'a line number'
    return undefined
  }

  /** @type {(element: Element, kind: string | undefined, isShown: boolean) => void} */
  function walk(element, outerKind, isOuterShown) {
    if (element.matches('script:not([type^="math/"]), style, template')) return
    const style = getComputedStyle(element)
    const isLaidOut = isOuterShown && (style.display === 'contents' || element.checkVisibility())
    const kind = outerKind ?? (isLaidOut ? kindOfShown(element) : undefined)
    if (kind !== outerKind || element.matches('button, [role=tab], sup:has(a)')) apart.push(element)
    if (element.matches('[type=checkbox]:checked')) add(shown.mayAdd, 'the value of a field', 'x')
    if (element.matches('progress, meter'))
      add(shown.mayAdd, 'the value of a field', element.textContent)
    for (const pseudo of isLaidOut ? ['::before', '::after'] : []) {
      const { content } = getComputedStyle(element, pseudo)
      if (content !== 'none') add(shown.mayAdd, 'generated content', content)
    }
    if (element.matches('input, textarea'))
      add(shown.mayAdd, 'the value of a field', /** @type {HTMLInputElement} */ (element).value)
    if (element.matches('select')) {
      const { options } = /** @type {HTMLSelectElement} */ (element)
      const names = [...options].map(({ text }) => text).join(' ')
      add(
        shown.mayAdd,
        'the value of a field',
        `${names} ${names} choices one of ${options.length}`,
      )
      listBoxes.push(element)
      return
    }
    for (const name of element.matches('svg, [role=img]') || !element.textContent?.trim()
      ? NAMES
      : [])
      add(shown.mayAdd, 'the name of an icon', element.getAttribute(name))
    const masked = element.getAttribute('data-cfemail')?.match(/../g)
    if (masked) {
      const [key, ...bytes] = masked.map((pair) => parseInt(pair, 16))
      add(shown.mayLack, 'a masked address', element.textContent)
      add(shown.mayAdd, 'a masked address', String.fromCharCode(...bytes.map((byte) => byte ^ key)))
    }
    if (element.shadowRoot && isLaidOut) {
      for (const child of element.shadowRoot.childNodes) {
        if (child instanceof Text) shown.text += ` ${child.data}`
        else if (child instanceof HTMLElement && child.checkVisibility())
          shown.text += ` ${child.innerText}`
      }
    }
    const isClosed = element.matches('details:not([open])')
    for (const child of [...element.childNodes, ...(element.shadowRoot?.children ?? [])]) {
      if (child instanceof Element) walk(child, kind, isLaidOut)
      if (!(child instanceof Text)) continue
      if (!isLaidOut || isClosed || style.visibility !== 'visible') {
        const isInDetails = element.closest('details:not([open])')
        add(shown.mayAdd, isInDetails ? 'a closed <details>' : 'hidden text', child.data)
      } else if (kind) add(shown.mayLack, kind, child.data)
      else if (parseFloat(style.fontSize) < 2 || style.color === 'rgba(0, 0, 0, 0)')
        add(shown.mayLack, 'text that is clipped, transparent or off the screen', child.data)
    }
  }

  // Chromium would leave out what is not yet scrolled into view.
  const style = document.createElement('style')
  style.textContent = '* { content-visibility: visible !important }'
  document.documentElement.append(style)
  if (document.body) walk(document.body, undefined, true)
  // `innerText` has all the choices of a list box, of which a person sees one.
  for (const element of apart) {
    element.before(' ')
    element.after(' ')
  }
  for (const box of listBoxes) box.replaceWith(' ')
  shown.text += ` ${document.body?.innerText ?? ''}`
  return shown
}

/**
 * Runs in the page. It waits until the text has come to rest, and then scrolls to the end and back.
 * @returns {Promise<string>} The lines that were in the page only on the way, as a virtual list's are.
 */
export async function linesWhileScrolling() {
  const pause = (/** @type {number} */ ms) => new Promise((resolve) => setTimeout(resolve, ms))
  const lines = () => document.body.innerText.split('\n')
  for (let last = ''; last !== `${lines()} `; await pause(1000)) last = `${lines()} `
  let before = new Set(lines())
  let passing = ''
  while (scrollY + innerHeight < document.documentElement.scrollHeight - 1) {
    const top = scrollY
    scrollBy({ top: innerHeight / 2, behavior: 'instant' })
    await pause(50)
    const now = lines()
    // Equal lines, such as "GET", cannot be told apart, so all count whenever one is new.
    if (now.some((line) => !before.has(line))) passing += ` ${now.join(' ')}`
    before = new Set(now)
    if (scrollY === top) break
  }
  scrollTo({ top: 0, behavior: 'instant' })
  await pause(500)
  return passing
}
