/**
 * Runs in a page, and gathers the rows of its virtual lists. Such a list keeps only the rows in
 * view, so it is scrolled from its top, and each row is copied as it appears.
 *
 * `scroll` works for a moment, and is repeated until it says that it is done. `show` puts the copies
 * in the place of the lists, and `restore` undoes that.
 * @param {'scroll' | 'show' | 'restore'} command
 * @returns {Promise<{ isDone: boolean, rows: number, isWhole: boolean }>}
 */
// oxlint-disable-next-line no-unused-vars -- the browser calls it
async function gather(command) {
  const WORK_MS = 400
  const MAX_ELEMENTS = 50_000
  const MAX_LISTS = 4
  const MAX_ROWS = 10_000
  /** How long a list may take to draw its rows, and to grow at its end. */
  const DRAW_MS = 1500
  const GROW_MS = 400
  /** How long a list may take to drop the rows that have left the view. */
  const DROP_MS = 200
  /**
   * @typedef {{ node: Element, text: string, top: number, bottom: number, left: number }} Row
   * @typedef {object} List
   * @property {Element} box The element that is as high as all the rows would be.
   * @property {Element} pane The element that scrolls.
   * @property {Row[]} inView The rows of the last step.
   * @property {Node[]} copies
   * @property {'untested' | 'gathering' | 'done'} phase
   * @property {boolean} hasGaps
   * @property {[Element, Element]} [swapped] The real holder of the rows, and its stand-in.
   */
  const world = /** @type {{ lists?: List[] }} */ (globalThis)
  const page = document.scrollingElement ?? document.documentElement
  const textOf = (/** @type {Node} */ node) => node.textContent?.trim() ?? ''
  const viewTop = (/** @type {Element} */ pane) =>
    pane === page ? 0 : pane.getBoundingClientRect().top
  const nextFrame = () =>
    new Promise((resolve) => {
      requestAnimationFrame(() => setTimeout(resolve))
      setTimeout(resolve, 100)
    })

  /** @type {(isReady: () => boolean, ms: number) => Promise<boolean>} */
  async function waitFor(isReady, ms) {
    const end = performance.now() + ms
    do await nextFrame()
    while (!isReady() && performance.now() < end)
    return isReady()
  }

  /**
   * Finds the element whose children are the rows, on the way down to the bulk of the text.
   * @param {Element} box
   */
  function holderIn(box) {
    let best = { holder: box, count: 0 }
    /** @type {Element | undefined} */
    let inner = box
    while (inner) {
      /** @type {Element[]} */
      const filled = [...inner.children].filter(textOf)
      if (filled.length > best.count) best = { holder: inner, count: filled.length }
      /** @type {number} */
      const half = textOf(inner).length / 2
      inner = filled.find((child) => textOf(child).length > half)
    }
    return best.holder
  }

  /**
   * The rows, in the order in which they are seen, and measured from the top of the pane's content.
   * @param {Pick<List, 'box' | 'pane'>} list
   * @returns {Row[]}
   */
  function rowsOf({ box, pane }) {
    const shift = pane.scrollTop - viewTop(pane)
    const rows = [...holderIn(box).children].flatMap((node) => {
      const { top, bottom, left, height } = node.getBoundingClientRect()
      const text = textOf(node)
      return text && height > 0
        ? [{ node, text, top: top + shift, bottom: bottom + shift, left }]
        : []
    })
    return rows.toSorted((one, other) => Math.round(one.top - other.top) || one.left - other.left)
  }

  /** @param {Pick<List, 'box' | 'pane'>} list */
  function extentOf({ box, pane }) {
    if (box === pane) return { top: 0, bottom: pane.scrollHeight }
    const top = box.getBoundingClientRect().top + pane.scrollTop - viewTop(pane)
    return { top, bottom: top + box.scrollHeight }
  }

  /** @param {Element} box */
  function paneOf(box) {
    /** @type {Element | null} */
    let pane = box
    const scrolls = (/** @type {Element} */ element) =>
      element.scrollHeight > element.clientHeight + 50 &&
      /auto|scroll/.test(getComputedStyle(element).overflowY)
    while (pane && pane !== document.body && !scrolls(pane)) pane = pane.parentElement
    return pane && (pane !== document.body || page.scrollHeight <= innerHeight) ? pane : page
  }

  /** Finds the innermost boxes that are far higher than their rows. */
  function findLists() {
    /** @type {List[]} */
    const lists = []
    const elements = [...(document.body?.querySelectorAll('*') ?? [])].slice(0, MAX_ELEMENTS)
    for (const box of elements.toReversed().filter(({ scrollHeight }) => scrollHeight > 600)) {
      if (lists.length === MAX_LISTS || lists.some((list) => box.contains(list.box))) continue
      const pane = paneOf(box)
      const rows = rowsOf({ box, pane })
      const empty = box.scrollHeight - (rows.at(-1)?.bottom ?? 0) + (rows[0]?.top ?? 0)
      if (rows.length >= 3 && empty > Math.max(pane.clientHeight / 2, box.scrollHeight / 4))
        lists.push({ box, pane, inView: [], copies: [], phase: 'untested', hasGaps: false })
    }
    return lists
  }

  /** @type {(list: List, top: number) => void} */
  const moveTo = ({ pane }, top) => pane.scrollTo({ top, behavior: 'instant' })

  /**
   * A list is virtual if its first row leaves when its end is in view.
   * @param {List} list
   */
  async function test(list) {
    const { top, bottom } = extentOf(list)
    const isAtTop = () => (rowsOf(list)[0]?.top ?? Infinity) < top + list.pane.clientHeight / 2
    // A list may drop a row that only touches the edge of the view.
    const start = top - list.pane.clientHeight / 2
    moveTo(list, start)
    await waitFor(isAtTop, DROP_MS)
    const [first] = rowsOf(list)
    moveTo(list, bottom - list.pane.clientHeight)
    const hasLeft = () =>
      Boolean(first) && (!list.box.contains(first.node) || textOf(first.node) !== first.text)
    const isVirtual = (await waitFor(hasLeft, DROP_MS)) && rowsOf(list)[0]?.top !== first.top
    moveTo(list, start)
    if (isVirtual) list.hasGaps = !(await waitFor(isAtTop, DRAW_MS))
    list.phase = isVirtual ? 'gathering' : 'done'
  }

  /**
   * Copies the new rows, and scrolls on so that the last row is at the top of the view.
   * @param {List} list
   */
  async function step(list) {
    const { pane, inView } = list
    const rows = rowsOf(list)
    const isOnce = (/** @type {Row[]} */ all, /** @type {string} */ text) =>
      all.filter((row) => row.text === text).length === 1
    // Rows shift while their heights are measured, so the place only tells equal texts apart.
    const isKnown = (/** @type {Row} */ { text, top, bottom, left }) =>
      inView.some(
        (known) =>
          known.text === text &&
          ((Math.abs(known.top - top) < (bottom - top) / 2 && known.left === left) ||
            (isOnce(rows, text) && isOnce(inView, text) && top < (inView.at(-1)?.bottom ?? 0))),
      )
    list.copies.push(...rows.filter((row) => !isKnown(row)).map(({ node }) => node.cloneNode(true)))
    if (rows.length > 0) list.inView = rows

    const reach = list.inView.at(-1) ?? { top: pane.scrollTop, bottom: pane.scrollTop }
    const lastBottom = () => rowsOf(list).at(-1)?.bottom ?? 0
    const margin = Math.min(pane.clientHeight / 2, 3 * (reach.bottom - reach.top))
    const isAtEnd = () => reach.bottom + margin >= extentOf(list).bottom
    const before = pane.scrollTop
    moveTo(list, Math.max(reach.top, before + pane.clientHeight / 2))
    const goesOn = await waitFor(
      () => lastBottom() > reach.bottom + 1,
      isAtEnd() ? GROW_MS : DRAW_MS,
    )
    const hasJumped = goesOn && rowsOf(list)[0].top > reach.bottom + margin
    list.hasGaps ||= hasJumped || (!goesOn && !isAtEnd()) || list.copies.length >= MAX_ROWS
    const canGoOn = goesOn || (!isAtEnd() && pane.scrollTop > before && rows.length > 0)
    if (!canGoOn || list.copies.length >= MAX_ROWS) list.phase = 'done'
  }

  world.lists ??= findLists()
  const end = performance.now() + WORK_MS
  for (const list of command === 'scroll' ? world.lists : []) {
    while (list.phase !== 'done' && performance.now() < end)
      await (list.phase === 'untested' ? test(list) : step(list))
  }
  const gathered = world.lists.filter(({ copies }) => copies.length > 0)
  for (const list of gathered) {
    if (command === 'show') {
      const holder = holderIn(list.box)
      const standIn = /** @type {Element} */ (holder.cloneNode())
      standIn.append(...list.copies)
      holder.replaceWith(standIn)
      list.swapped = [holder, standIn]
    }
    if (command === 'restore') list.swapped?.[1].replaceWith(list.swapped[0])
  }
  return {
    isDone: world.lists.every(({ phase }) => phase === 'done'),
    rows: gathered.reduce((sum, { copies }) => sum + copies.length, 0),
    isWhole: gathered.every(({ phase, hasGaps }) => phase === 'done' && !hasGaps),
  }
}
