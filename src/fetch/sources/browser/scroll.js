/**
 * Runs in a page: scrolls on for a moment, a screen to a frame, so that what loads when seen is
 * seen. It starts over when the page has grown, since a new section may hold another.
 * @returns {Promise<'moved' | 'resting' | 'bounded' | 'windowed'>}
 */
// oxlint-disable-next-line no-unused-vars -- the browser calls it
async function scroll() {
  const MAX_SCREENS = 200
  const MAX_PASSES = 10
  const SCREENS_AT_ONCE = 6
  /**
   * @typedef {object} State It lasts from one call to the next, in our own world.
   * @property {number} screens
   * @property {number} passes
   * @property {number} top
   * @property {[Element, string | null][]} marks What was in view in this pass, and its text.
   * @property {{ height: number, text: number }} [seen] The page's size when this pass began.
   * @property {boolean} [isWindowed]
   */
  const world = /** @type {{ scrolling?: State }} */ (globalThis)
  world.scrolling ??= { screens: 0, passes: 0, top: 0, marks: [] }
  const state = world.scrolling
  if (state.isWindowed) return 'windowed'

  const middle = () => document.elementFromPoint(innerWidth / 2, innerHeight / 2)
  const overflows = (/** @type {Element} */ element) =>
    element.scrollHeight > element.clientHeight + 50
  const isPane = (/** @type {Element} */ element) =>
    overflows(element) && /auto|scroll/.test(getComputedStyle(element).overflowY)
  // An app keeps its frame still, and scrolls a pane.
  let pane = document.scrollingElement
  if (!pane || !overflows(pane))
    for (pane = middle(); pane && !isPane(pane);) pane = pane.parentElement
  if (!pane) return 'resting'
  const moveTo = (/** @type {number} */ top) => pane.scrollTo({ top, behavior: 'instant' })
  const measure = () => ({
    height: pane.scrollHeight,
    text: document.body?.textContent?.length ?? 0,
  })

  // A list that holds only the rows in view loses its start as we go down.
  const lost = state.marks.filter(
    ([element, text]) => !element.isConnected || !element.textContent?.includes(text ?? ''),
  )
  const now = measure()
  if (
    lost.length >= 3 &&
    lost.length > state.marks.length / 2 &&
    now.text < 2 * (state.seen?.text ?? 0)
  ) {
    state.isWindowed = true
    moveTo(0)
    return 'moved'
  }

  const isAtEnd = () => state.top + pane.clientHeight >= pane.scrollHeight
  const hasGrown = !state.seen || (now.height > state.seen.height && now.text !== state.seen.text)
  const isPassOver = state.passes === 0 || state.top === Infinity
  if (isPassOver && !hasGrown) return 'resting'
  if (state.screens >= MAX_SCREENS || (isPassOver && state.passes >= MAX_PASSES)) return 'bounded'
  if (isPassOver) Object.assign(state, { passes: state.passes + 1, top: 0, seen: now, marks: [] })

  for (let step = 0; step < SCREENS_AT_ONCE && state.top !== Infinity; step++) {
    const element = middle()
    if (element && element.childElementCount < 20 && element.textContent?.trim())
      state.marks.push([element, element.textContent])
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
