/**
 * Runs in a page, and scrolls a few screens further, one screen for each animation frame, so that
 * lazy content loads. It starts a new pass from the top when the page has grown, since a new
 * section may hold more lazy content.
 * @returns {Promise<'moved' | 'idle' | 'bounded' | 'virtualized'>}
 */
// oxlint-disable-next-line no-unused-vars -- the browser calls it
async function scroll() {
  const MAX_SCREENS = 200
  const MAX_PASSES = 10
  const SCREENS_AT_ONCE = 6
  /**
   * @typedef {object} State The progress, which our isolated world keeps between calls.
   * @property {number} screens
   * @property {number} passes
   * @property {number} top
   * @property {[Element, string | null][]} samples Elements seen in this pass, with their text.
   * @property {{ height: number, text: number }} [startSize] The page's size when this pass began.
   * @property {boolean} [isVirtualized]
   * @property {boolean} [hasReturned] Whether it has gone back to the top of a page that lost text.
   */
  const world = /** @type {{ scrolling?: State, scrollsFrom?: number }} */ (globalThis)
  world.scrolling ??= { screens: 0, passes: 0, top: 0, samples: [] }
  const state = world.scrolling
  if (state.isVirtualized) return 'virtualized'

  const middle = () => document.elementFromPoint(innerWidth / 2, innerHeight / 2)
  const overflows = (/** @type {Element} */ element) =>
    element.scrollHeight > element.clientHeight + 50
  const isPane = (/** @type {Element} */ element) =>
    overflows(element) && /auto|scroll/.test(getComputedStyle(element).overflowY)
  // In a web app the document often does not scroll, and a pane inside it does.
  let pane = document.scrollingElement
  if (!pane || !overflows(pane))
    for (pane = middle(); pane && !isPane(pane);) pane = pane.parentElement
  if (!pane) return 'idle'
  const moveTo = (/** @type {number} */ top) => pane.scrollTo({ top, behavior: 'instant' })
  const measure = () => ({
    height: pane.scrollHeight,
    text: document.body?.textContent?.length ?? 0,
  })

  // A virtualized list keeps only the rows in view, so it loses its first rows as we scroll down.
  const lost = state.samples.filter(
    ([element, text]) => !element.isConnected || !element.textContent?.includes(text ?? ''),
  )
  const now = measure()
  if (
    lost.length >= 3 &&
    lost.length > state.samples.length / 2 &&
    now.text < 2 * (state.startSize?.text ?? 0)
  ) {
    state.isVirtualized = true
    moveTo(0)
    return 'moved'
  }

  const isAtEnd = () => state.top + pane.clientHeight >= pane.scrollHeight
  const hasGrown =
    !state.startSize || (now.height > state.startSize.height && now.text !== state.startSize.text)
  const isPassOver = state.passes === 0 || state.top === Infinity
  // A virtual list whose last rows do not load shows nothing at its end.
  if (isPassOver && !hasGrown && !state.hasReturned && now.text < (state.startSize?.text ?? 0)) {
    state.hasReturned = true
    moveTo(0)
    return 'moved'
  }
  if (isPassOver && !hasGrown) return 'idle'
  if (state.screens >= MAX_SCREENS || (isPassOver && state.passes >= MAX_PASSES)) return 'bounded'
  const top = world.scrollsFrom ?? 0
  if (isPassOver)
    Object.assign(state, { passes: state.passes + 1, top, startSize: now, samples: [] })

  for (let step = 0; step < SCREENS_AT_ONCE && state.top !== Infinity; step++) {
    const element = middle()
    if (element && element.childElementCount < 20 && element.textContent?.trim())
      state.samples.push([element, element.textContent])
    state.top += Math.max(pane.clientHeight, 100)
    state.screens++
    moveTo(state.top)
    if (isAtEnd()) state.top = Infinity
    await new Promise((resolve) => {
      requestAnimationFrame(() => setTimeout(resolve))
      setTimeout(resolve, 100)
    })
  }
  return 'moved'
}
